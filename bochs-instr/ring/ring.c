/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ring.h"

#include <glib.h>
#include <signal.h>

#include "common/memory.h"

/* Large enough that waking the other thread costs little, few enough to bound memory. */
#define BUFFER_NEVENTS (64 * 1024)
#define BUFFER_COUNT 8

struct tb_ring_cursor tb_ring;

static struct {
    struct tb_event buffers[BUFFER_COUNT][BUFFER_NEVENTS + TB_RING_SLACK];
    size_t nevents[BUFFER_COUNT];
    uint64_t filled, consumed; /* buffers so far */
    bool stopping;
    GMutex lock;
    GCond changed;
    GThread *thread;
    tb_ring_consumer *consume;
    void *context;
} ring;

static struct tb_event *open_buffer(void)
{
    return ring.buffers[ring.filled % BUFFER_COUNT];
}

static void rewind_cursor(void)
{
    tb_ring.next = open_buffer();
    tb_ring.full = tb_ring.next + BUFFER_NEVENTS;
}

static void *consume_buffers(void *unused)
{
    g_mutex_lock(&ring.lock);
    while (!ring.stopping) {
        if (ring.consumed == ring.filled) {
            g_cond_wait(&ring.changed, &ring.lock);
            continue;
        }
        unsigned index = ring.consumed % BUFFER_COUNT;
        g_mutex_unlock(&ring.lock);
        ring.consume(ring.context, ring.buffers[index], ring.nevents[index]);
        g_mutex_lock(&ring.lock);
        ring.consumed++;
        g_cond_signal(&ring.changed);
    }
    g_mutex_unlock(&ring.lock);
    return unused;
}

void tb_ring_start(tb_ring_consumer *consume, void *context)
{
    ring.consume = consume;
    ring.context = context;
    ring.stopping = false;
    rewind_cursor();

    /* Signals are for the emulator's thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    ring.thread = g_thread_try_new("recorder", consume_buffers, NULL, NULL);
    if (!ring.thread)
        tr_memory_exhausted();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void wait_for_backlog_below(uint64_t nbuffers)
{
    g_mutex_lock(&ring.lock);
    while (ring.filled - ring.consumed >= nbuffers)
        g_cond_wait(&ring.changed, &ring.lock);
    g_mutex_unlock(&ring.lock);
}

void tb_ring_flush(void)
{
    if (tb_ring.next == open_buffer())
        return;
    g_mutex_lock(&ring.lock);
    ring.nevents[ring.filled % BUFFER_COUNT] = tb_ring.next - open_buffer();
    ring.filled++;
    g_cond_signal(&ring.changed);
    g_mutex_unlock(&ring.lock);
    wait_for_backlog_below(BUFFER_COUNT);
    rewind_cursor();
}

void tb_ring_drain(void)
{
    wait_for_backlog_below(1);
    ring.consume(ring.context, open_buffer(), tb_ring.next - open_buffer());
    rewind_cursor();
}

void tb_ring_stop(void)
{
    tb_ring_drain();
    g_mutex_lock(&ring.lock);
    ring.stopping = true;
    g_cond_signal(&ring.changed);
    g_mutex_unlock(&ring.lock);
    g_thread_join(ring.thread);
}
