/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ring.h"

#include <string.h>

#include "common/worker.h"
#include "events.h"

/* Enough that the emulator need not wait while a chunk is compressed. */
#define BUFFER_COUNT 16
#define BUFFER_NWORDS (256 * 1024)
/* Drains come close together, as a program starts, and should find little left to do. */
#define FIRST_NWORDS (16 * 1024)

/*
 * For what is stored unchecked: by the interpreter, which may store a stack pointer and an exit in
 * each tick, by translated code, and for a new superblock.
 */
#define INTERPRETED_TICK_NWORDS (TB_EVENT_NWORDS + 1)
#define SLACK_NWORDS                                                                               \
    (TB_CHAIN_MAX_TICKS * INTERPRETED_TICK_NWORDS + TB_TRANSLATED_MAX_NWORDS + TB_EVENT_NWORDS +   \
     TB_SUPERBLOCK_MAX_LENGTH * TB_SUPERBLOCK_INSN_NWORDS)

struct tb_ring_cursor tb_ring;
struct tb_event *tb_ring_open_event;

static struct tr_worker *worker;
static tb_ring_consumer *consume_words; /* NULL once stopped; later events are dropped */
static size_t room_nwords;

static void rewind_cursor(size_t nwords)
{
    room_nwords = nwords < BUFFER_NWORDS ? nwords : BUFFER_NWORDS;
    tb_ring.next = tr_worker_buffer(worker);
    tb_ring.full = tb_ring.next + room_nwords;
    tb_ring_open_event = NULL;
}

static size_t count_stored_words(void)
{
    return tb_ring.next - (uint32_t *)tr_worker_buffer(worker);
}

static void consume_buffer(void *context, const void *words, size_t nwords)
{
    consume_words(context, words, nwords);
}

void tb_ring_start(tb_ring_consumer *consume, void *context)
{
    tr_worker_free(worker);
    consume_words = consume;
    worker = tr_worker_new("recorder", BUFFER_COUNT,
                           (BUFFER_NWORDS + SLACK_NWORDS) * sizeof *tb_ring.next, consume_buffer,
                           context);
    tb_ring.sp = 0;
    rewind_cursor(FIRST_NWORDS);
}

void tb_ring_flush(void)
{
    if (!worker || !count_stored_words())
        return;
    if (consume_words)
        tr_worker_hand_over(worker, count_stored_words());
    rewind_cursor(room_nwords + FIRST_NWORDS);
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
    tr_worker_drain(worker, count_stored_words());
    rewind_cursor(FIRST_NWORDS);
}

void tb_ring_stop(void)
{
    tb_ring_drain();
    tr_worker_stop(worker);
    consume_words = NULL;
}
