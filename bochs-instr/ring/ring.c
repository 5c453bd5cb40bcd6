/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ring.h"

#include <glib.h>
#include <signal.h>

#include "common/memory.h"
#include "events.h"

/* Large enough that waking the other thread costs little, few enough to bound memory. */
#define BUFFER_NWORDS (128 * 1024)
#define BUFFER_COUNT 8

/*
 * For what is stored unchecked. In a tick the interpreter may store a stack pointer and an exit,
 * and translated code two accesses besides. The latter may overrun its limit by a superblock.
 */
#define INTERPRETED_TICK_NWORDS (TB_EVENT_NWORDS + 1)
#define TRANSLATED_TICK_NWORDS (3 * TB_EVENT_NWORDS + 1)
#define SLACK_NWORDS                                                                               \
    (TB_CHAIN_MAX_TICKS * INTERPRETED_TICK_NWORDS +                                                \
     (TB_TRANSLATED_MAX_TICKS + 2 * TB_SUPERBLOCK_MAX_LENGTH) * TRANSLATED_TICK_NWORDS)

struct tb_ring_cursor tb_ring;
struct tb_event *tb_ring_open_event;

static struct {
    uint32_t buffers[BUFFER_COUNT][BUFFER_NWORDS + SLACK_NWORDS];
    size_t nwords[BUFFER_COUNT];
    uint64_t filled, consumed; /* buffers so far */
    bool stopping;
    GMutex lock;
    GCond changed;
    GThread *thread;
    tb_ring_consumer *consume;
    void *context;
} ring;

static uint32_t *open_buffer(void)
{
    return ring.buffers[ring.filled % BUFFER_COUNT];
}

static void rewind_cursor(void)
{
    tb_ring.next = open_buffer();
    tb_ring.full = tb_ring.next + BUFFER_NWORDS;
    tb_ring_open_event = NULL;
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
        ring.consume(ring.context, ring.buffers[index], ring.nwords[index]);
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
    tb_ring.sp = 0;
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
    ring.nwords[ring.filled % BUFFER_COUNT] = tb_ring.next - open_buffer();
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
