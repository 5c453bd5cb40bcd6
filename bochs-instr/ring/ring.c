/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ring.h"

#include <glib.h>
#include <signal.h>
#include <string.h>

#include "common/memory.h"
#include "events.h"

/* Enough that the emulator need not wait while a chunk is compressed. */
#define BUFFER_COUNT 16
#define BUFFER_NWORDS (256 * 1024)

/*
 * For what is stored unchecked. In a tick the interpreter may store a stack pointer and an exit,
 * and translated code two accesses besides. The latter may overrun its limit by a superblock.
 */
#define INTERPRETED_TICK_NWORDS (TB_EVENT_NWORDS + 1)
#define TRANSLATED_TICK_NWORDS (3 * TB_EVENT_NWORDS + 1)
#define SLACK_NWORDS                                                                               \
    (TB_CHAIN_MAX_TICKS * INTERPRETED_TICK_NWORDS +                                                \
     (TB_TRANSLATED_MAX_TICKS + 2 * TB_SUPERBLOCK_MAX_LENGTH) * TRANSLATED_TICK_NWORDS +           \
     TB_EVENT_NWORDS + TB_SUPERBLOCK_MAX_LENGTH * TB_SUPERBLOCK_INSN_NWORDS)

struct tb_ring_cursor tb_ring;
struct tb_event *tb_ring_open_event;

static struct {
    uint32_t buffers[BUFFER_COUNT][BUFFER_NWORDS + SLACK_NWORDS];
    uint32_t *open;
    struct filled {
        uint32_t *words;
        size_t nwords;
    } queue[BUFFER_COUNT];
    uint64_t filled, consumed; /* buffers so far */
    /* The last to come back goes out first, so a recorder that keeps up needs only two or three. */
    uint32_t *spare[BUFFER_COUNT];
    unsigned nspare;
    bool stopping;
    GMutex lock;
    GCond changed;
    GThread *thread;
    tb_ring_consumer *consume;
    void *context;
} ring;

static void rewind_cursor(void)
{
    tb_ring.next = ring.open;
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
        struct filled buffer = ring.queue[ring.consumed % BUFFER_COUNT];
        g_mutex_unlock(&ring.lock);
        ring.consume(ring.context, buffer.words, buffer.nwords);
        g_mutex_lock(&ring.lock);
        ring.consumed++;
        ring.spare[ring.nspare++] = buffer.words;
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
    for (ring.nspare = 0; ring.nspare < BUFFER_COUNT; ring.nspare++)
        ring.spare[ring.nspare] = ring.buffers[ring.nspare];
    ring.open = ring.spare[--ring.nspare];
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

void tb_ring_flush(void)
{
    if (tb_ring.next == ring.open)
        return;
    g_mutex_lock(&ring.lock);
    ring.queue[ring.filled++ % BUFFER_COUNT] =
        (struct filled){ ring.open, tb_ring.next - ring.open };
    g_cond_signal(&ring.changed);
    while (!ring.nspare)
        g_cond_wait(&ring.changed, &ring.lock);
    ring.open = ring.spare[--ring.nspare];
    g_mutex_unlock(&ring.lock);
    rewind_cursor();
}

void tb_ring_put_superblock(const struct tb_superblock *superblock)
{
    uint32_t detail = TB_SUPERBLOCK_DETAIL(superblock->length, superblock->bits);
    tb_ring_put_unchecked(TB_EVENT_HEAD(TB_EVENT_SUPERBLOCK, detail), superblock->vaddr);
    memcpy(tb_ring.next, superblock->insns, superblock->length * sizeof *superblock->insns);
    tb_ring.next += superblock->length * TB_SUPERBLOCK_INSN_NWORDS;
    if (tb_ring.next >= tb_ring.full)
        tb_ring_flush();
}

void tb_ring_drain(void)
{
    g_mutex_lock(&ring.lock);
    while (ring.consumed < ring.filled)
        g_cond_wait(&ring.changed, &ring.lock);
    g_mutex_unlock(&ring.lock);
    ring.consume(ring.context, ring.open, tb_ring.next - ring.open);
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
