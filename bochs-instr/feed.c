/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "feed.h"

#include <glib.h>
#include <signal.h>

#include "common/memory.h"

/* Large enough that waking the other thread costs little, few enough to bound memory. */
#define BUFFER_NTOKENS (64 * 1024)
#define BUFFER_COUNT 8

struct tr_feed_cursor tr_feed;

static struct {
    struct tr_token buffers[BUFFER_COUNT][BUFFER_NTOKENS + TR_FEED_SLACK];
    size_t ntokens[BUFFER_COUNT];
    uint64_t filled, consumed; /* buffers so far */
    bool stopping;
    GMutex lock;
    GCond changed;
    GThread *thread;
    tr_feed_consumer *consume;
    tr_feed_helper *help;
    void *context;
} feed;

static struct tr_token *open_buffer(void)
{
    return feed.buffers[feed.filled % BUFFER_COUNT];
}

static void rewind_cursor(void)
{
    tr_feed.next = open_buffer();
    tr_feed.full = tr_feed.next + BUFFER_NTOKENS;
}

static void *consume_buffers(void *unused)
{
    g_mutex_lock(&feed.lock);
    while (!feed.stopping) {
        if (feed.consumed == feed.filled) {
            g_cond_wait(&feed.changed, &feed.lock);
            continue;
        }
        unsigned index = feed.consumed % BUFFER_COUNT;
        g_mutex_unlock(&feed.lock);
        feed.consume(feed.context, feed.buffers[index], feed.ntokens[index]);
        g_mutex_lock(&feed.lock);
        feed.consumed++;
        g_cond_signal(&feed.changed);
    }
    g_mutex_unlock(&feed.lock);
    return unused;
}

void tr_feed_start(tr_feed_consumer *consume, tr_feed_helper *help, void *context)
{
    feed.consume = consume;
    feed.help = help;
    feed.context = context;
    feed.stopping = false;
    rewind_cursor();

    /* Signals are for the emulator's thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    feed.thread = g_thread_try_new("recorder", consume_buffers, NULL, NULL);
    if (!feed.thread)
        tr_memory_exhausted();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void wait_for_backlog_below(uint64_t nbuffers)
{
    g_mutex_lock(&feed.lock);
    for (bool helped = true; feed.filled - feed.consumed >= nbuffers;) {
        if (!helped) {
            g_cond_wait(&feed.changed, &feed.lock);
            continue;
        }
        g_mutex_unlock(&feed.lock);
        helped = feed.help(feed.context);
        g_mutex_lock(&feed.lock);
    }
    g_mutex_unlock(&feed.lock);
}

void tr_feed_flush(void)
{
    if (tr_feed.next == open_buffer())
        return;
    g_mutex_lock(&feed.lock);
    feed.ntokens[feed.filled % BUFFER_COUNT] = tr_feed.next - open_buffer();
    feed.filled++;
    g_cond_signal(&feed.changed);
    g_mutex_unlock(&feed.lock);
    wait_for_backlog_below(BUFFER_COUNT);
    rewind_cursor();
}

void tr_feed_drain(void)
{
    wait_for_backlog_below(1);
    feed.consume(feed.context, open_buffer(), tr_feed.next - open_buffer());
    rewind_cursor();
}

void tr_feed_stop(void)
{
    tr_feed_drain();
    g_mutex_lock(&feed.lock);
    feed.stopping = true;
    g_cond_signal(&feed.changed);
    g_mutex_unlock(&feed.lock);
    g_thread_join(feed.thread);
}
