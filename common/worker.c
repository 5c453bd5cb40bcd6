/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "worker.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

#include "memory.h"

struct filled {
    void *buffer;
    size_t amount;
};

struct tr_worker {
    const char *name;
    tr_worker_consumer *consume;
    void *context;
    unsigned nbuffers;
    size_t buffer_nbytes;
    void *open;
    GThread *thread;

    GMutex lock; /* of the rest */
    GCond changed;
    struct filled *queue;
    size_t nfilled, nconsumed;
    /* The last to come back goes out first, so a worker that keeps up needs only two or three. */
    GPtrArray *spare;
    bool is_stopping;
};

struct tr_worker *tr_worker_new(const char *name, unsigned nbuffers, size_t buffer_nbytes,
                                tr_worker_consumer *consume, void *context)
{
    struct tr_worker *w = g_new(struct tr_worker, 1);
    *w = (struct tr_worker){ name,
                             consume,
                             context,
                             nbuffers,
                             buffer_nbytes,
                             .open = g_malloc(buffer_nbytes),
                             .queue = g_new(struct filled, nbuffers),
                             .spare = g_ptr_array_new_with_free_func(g_free) };
    g_mutex_init(&w->lock);
    g_cond_init(&w->changed);
    return w;
}

static void *consume_buffers(void *worker)
{
    struct tr_worker *w = worker;
    g_mutex_lock(&w->lock);
    while (w->nconsumed < w->nfilled || !w->is_stopping) {
        if (w->nconsumed == w->nfilled) {
            g_cond_wait(&w->changed, &w->lock);
            continue;
        }
        struct filled next = w->queue[w->nconsumed % w->nbuffers];
        g_mutex_unlock(&w->lock);
        w->consume(w->context, next.buffer, next.amount);
        g_mutex_lock(&w->lock);
        w->nconsumed++;
        g_ptr_array_add(w->spare, next.buffer);
        g_cond_signal(&w->changed);
    }
    g_mutex_unlock(&w->lock);
    return NULL;
}

static void start_thread(struct tr_worker *w)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    w->thread = g_thread_try_new(w->name, consume_buffers, w, NULL);
    if (!w->thread)
        tr_memory_exhausted();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void tr_worker_stop(struct tr_worker *w)
{
    g_mutex_lock(&w->lock);
    w->is_stopping = true;
    g_cond_signal(&w->changed);
    g_mutex_unlock(&w->lock);
    if (w->thread)
        g_thread_join(w->thread);
    w->thread = NULL;
    w->is_stopping = false;
}

void tr_worker_free(struct tr_worker *w)
{
    if (!w)
        return;
    tr_worker_stop(w);
    g_cond_clear(&w->changed);
    g_mutex_clear(&w->lock);
    g_ptr_array_unref(w->spare);
    g_free(w->queue);
    g_free(w->open);
    g_free(w);
}

void *tr_worker_buffer(const struct tr_worker *w)
{
    return w->open;
}

void tr_worker_hand_over(struct tr_worker *w, size_t amount)
{
    if (!w->thread)
        start_thread(w);
    g_mutex_lock(&w->lock);
    w->queue[w->nfilled++ % w->nbuffers] = (struct filled){ w->open, amount };
    g_cond_signal(&w->changed);
    while (w->nfilled - w->nconsumed == w->nbuffers)
        g_cond_wait(&w->changed, &w->lock);
    w->open = w->spare->len ? g_ptr_array_steal_index(w->spare, w->spare->len - 1)
                            : g_malloc(w->buffer_nbytes);
    g_mutex_unlock(&w->lock);
}

void tr_worker_drain(struct tr_worker *w, size_t amount)
{
    g_mutex_lock(&w->lock);
    while (w->nconsumed < w->nfilled)
        g_cond_wait(&w->changed, &w->lock);
    g_mutex_unlock(&w->lock);
    w->consume(w->context, w->open, amount);
}
