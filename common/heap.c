/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "heap.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* It lies just before the memory that the caller sees. */
struct header {
    _Alignas(max_align_t) struct header *newer;
    struct header *older;
    struct tr_heap *heap; /* or NULL */
    size_t nbytes, nreserved;
    void (*release)(void *memory);
};

struct tr_heap {
    struct tr_heap *root; /* whose limit holds */
    uint64_t max_nbytes;
    _Atomic uint64_t nbytes; /* of the root: with its children's */
    _Atomic enum tr_heap_state state;
    pthread_mutex_t lock; /* of the list */
    struct header list;   /* a ring */
};

/* One call of tr_heap_run(). */
struct guard {
    struct tr_heap *heap;
    pthread_mutex_t *held;
    jmp_buf way_out;
};

/* In any other model, a thread's first use may allocate, and the loader aborts if it cannot. */
static _Thread_local struct guard *guard __attribute__((tls_model("initial-exec")));

struct tr_heap *tr_heap_new(uint64_t max_nbytes)
{
    struct tr_heap *heap = malloc(sizeof *heap);
    if (heap)
        *heap = (struct tr_heap){ heap, max_nbytes, .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .list = { .newer = &heap->list, .older = &heap->list } };
    return heap;
}

struct tr_heap *tr_heap_new_child(struct tr_heap *parent)
{
    struct tr_heap *heap = tr_heap_new(0);
    if (heap)
        heap->root = parent->root;
    return heap;
}

/* A task may still be changing the list. */
static struct header *newest_resource(struct tr_heap *heap)
{
    pthread_mutex_lock(&heap->lock);
    struct header *header = heap->list.older;
    while (header != &heap->list && !header->release)
        header = header->older;
    pthread_mutex_unlock(&heap->lock);
    return header == &heap->list ? NULL : header;
}

void tr_heap_free(struct tr_heap *heap)
{
    if (!heap)
        return;
    for (struct header *header; (header = newest_resource(heap));)
        tr_free(header + 1);
    while (heap->list.older != &heap->list)
        tr_free(heap->list.older + 1);
    free(heap);
}

enum tr_heap_state tr_heap_run(struct tr_heap *heap, void (*work)(void *data), void *data)
{
    struct guard *outer = guard, own = { .heap = heap };
    guard = &own;
    if (setjmp(own.way_out) == 0) {
        if (heap->state == TR_HEAP_SOUND)
            work(data);
    }
    guard = outer;
    return heap->state;
}

static _Noreturn void fail(enum tr_heap_state state)
{
    if (!guard)
        __builtin_trap();
    guard->heap->state = state;
    if (guard->held)
        pthread_mutex_unlock(guard->held);
    longjmp(guard->way_out, 1);
}

void tr_heap_refuse(void)
{
    fail(TR_HEAP_REFUSED);
}

static void fail_with_heap(void)
{
    if (guard && guard->heap->state != TR_HEAP_SOUND)
        fail(guard->heap->state);
}

static void refund(struct tr_heap *heap, size_t nbytes)
{
    if (heap)
        heap->root->nbytes -= nbytes;
}

static void charge(struct tr_heap *heap, size_t nbytes)
{
    if (heap && atomic_fetch_add(&heap->root->nbytes, nbytes) + nbytes > heap->root->max_nbytes) {
        refund(heap, nbytes);
        fail(TR_HEAP_AT_LIMIT);
    }
}

static void enlist(struct header *header)
{
    struct tr_heap *heap = header->heap;
    if (!heap)
        return;
    pthread_mutex_lock(&heap->lock);
    header->newer = &heap->list;
    header->older = heap->list.older;
    header->older->newer = heap->list.older = header;
    pthread_mutex_unlock(&heap->lock);
}

static void delist(struct header *header)
{
    if (!header->heap)
        return;
    pthread_mutex_lock(&header->heap->lock);
    header->newer->older = header->older;
    header->older->newer = header->newer;
    pthread_mutex_unlock(&header->heap->lock);
}

static void *allocate(struct header wanted, bool zeroed)
{
    /* Never empty: a pointer just past a block does not keep it from counting as a leak. */
    size_t whole_nbytes = sizeof wanted + MAX(MAX(wanted.nbytes, wanted.nreserved), 1);
    wanted.heap = guard ? guard->heap : NULL;
    charge(wanted.heap, sizeof wanted + wanted.nbytes);
    struct header *header = zeroed ? calloc(1, whole_nbytes) : malloc(whole_nbytes);
    if (!header) {
        refund(wanted.heap, sizeof wanted + wanted.nbytes);
        tr_heap_refuse();
    }
    *header = wanted;
    enlist(header);
    return header + 1;
}

void *tr_allocate(size_t nbytes, bool zeroed)
{
    return allocate((struct header){ .nbytes = nbytes }, zeroed);
}

void *tr_reserve(size_t nbytes)
{
    return allocate((struct header){ .nreserved = nbytes }, false);
}

void *tr_allocate_resource(size_t nbytes, void (*release)(void *memory))
{
    return allocate((struct header){ .nbytes = nbytes, .release = release }, true);
}

void *tr_duplicate(const void *bytes, size_t nbytes)
{
    return memcpy(tr_allocate(nbytes, false), bytes, nbytes);
}

void *tr_reallocate(void *memory, size_t nbytes)
{
    struct header *header = (struct header *)memory - 1;
    if (nbytes <= header->nbytes)
        return memory;
    charge(header->heap, nbytes - header->nbytes);
    if (nbytes > header->nreserved) {
        delist(header);
        struct header *moved = realloc(header, sizeof *header + nbytes);
        if (!moved) {
            enlist(header);
            refund(header->heap, nbytes - header->nbytes);
            tr_heap_refuse();
        }
        enlist(header = moved);
    }
    header->nbytes = nbytes;
    return header + 1;
}

void tr_free(void *memory)
{
    if (!memory)
        return;
    struct header *header = (struct header *)memory - 1;
    if (header->release)
        header->release(memory);
    delist(header);
    refund(header->heap, sizeof *header + header->nbytes);
    free(header);
}

struct tr_task {
    struct tr_heap *heap;
    void (*work)(void *data);
    void *data;
    pthread_t thread;
    bool has_started;
};

static void *run_task(void *argument)
{
    struct tr_task *task = argument;
    if (task->heap)
        tr_heap_run(task->heap, task->work, task->data);
    else
        task->work(task->data);
    return NULL;
}

static void wait_for(void *memory)
{
    struct tr_task *task = memory;
    if (task->has_started)
        pthread_join(task->thread, NULL);
}

struct tr_task *tr_task_start(void (*work)(void *data), void *data)
{
    struct tr_task *task = tr_allocate_resource(sizeof *task, wait_for);
    *task = (struct tr_task){ guard ? guard->heap : NULL, work, .data = data };
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    task->has_started = pthread_create(&task->thread, NULL, run_task, task) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (task->has_started)
        return task;
    tr_free(task);
    return NULL;
}

void tr_task_join(struct tr_task *task)
{
    tr_free(task);
    fail_with_heap();
}

void tr_heap_lock(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    if (guard)
        guard->held = mutex;
    fail_with_heap();
}

void tr_heap_unlock(pthread_mutex_t *mutex)
{
    if (guard)
        guard->held = NULL;
    pthread_mutex_unlock(mutex);
}
