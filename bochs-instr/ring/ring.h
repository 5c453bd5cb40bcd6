/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Carries what the CPU did from the emulator's thread to the recorder's. The emulator only stores
 * an event for each superblock that it leaves; naming, coding and compressing happen elsewhere.
 */
#ifndef BOCHS_INSTR_RING_RING_H
#define BOCHS_INSTR_RING_RING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "libtrace/include/model.h"

/*
 * A superblock ("trace" to Bochs) is adjacent instructions that were decoded together. It runs from
 * its first until a branch is taken or something interrupts. Each decoded instruction has a slot,
 * its number in the emulator's cache, which a later superblock may take over.
 */
#define TB_SUPERBLOCK_MAX_LENGTH 32
#define TB_SLOT_COUNT (1U << 21)

struct tb_superblock_insn {
    uint32_t slot;
    uint8_t kind; /* enum tr_insn_kind */
    uint8_t nbytes;
    uint8_t bytes[TR_INSN_MAX_NBYTES];
};

struct tb_superblock {
    uint64_t vaddr;
    uint8_t bits;
    uint8_t length;
    struct tb_superblock_insn insns[TB_SUPERBLOCK_MAX_LENGTH]; /* allocated only up to `length` */
};

/*
 * The ring holds 32-bit words. The commonest event, an exit, is one odd word: a superblock ran up
 * to and including a slot, and the stack pointer has moved by so much since the last event that
 * gave it.
 */
enum {
    TB_EXIT_FLAG = 1,
    TB_EXIT_TAKEN = 2, /* the last instruction was a conditional branch, and was taken */
    TB_EXIT_SLOT_SHIFT = 2,
    TB_EXIT_MOVE_SHIFT = 23, /* signed, in units of TB_EXIT_MOVE_UNIT bytes */
    TB_EXIT_MOVE_UNIT = 4,
    TB_EXIT_MOVE_LIMIT = TB_EXIT_MOVE_UNIT << (31 - TB_EXIT_MOVE_SHIFT),
};

static inline bool tb_exit_can_hold(uint64_t sp_move)
{
    return !((sp_move + TB_EXIT_MOVE_LIMIT) &
             ~(uint64_t)(2 * TB_EXIT_MOVE_LIMIT - TB_EXIT_MOVE_UNIT));
}

static inline uint32_t tb_exit_word(uint32_t slot, bool taken, uint64_t sp_move)
{
    return (uint32_t)sp_move / TB_EXIT_MOVE_UNIT << TB_EXIT_MOVE_SHIFT |
           slot << TB_EXIT_SLOT_SHIFT | taken * TB_EXIT_TAKEN | TB_EXIT_FLAG;
}

/* Any other event is a struct tb_event, and its first word is even. */
enum tb_event_kind {
    TB_EVENT_CUT = 0,        /* the superblock from this slot stopped before the address in value */
    TB_EVENT_REPS = 2,       /* value: REP iterations */
    TB_EVENT_SUPERBLOCK = 4, /* its instructions follow it: see events.h */
    TB_EVENT_THREAD = 6,     /* value: the struct tb_task that runs from now on */
    TB_EVENT_STACK = 8,      /* value: the stack pointer. It may come anywhere, and shows nothing */
    TB_EVENT_SUSPEND = 10,   /* the kernel took over; value: the address of the next instruction */
    TB_EVENT_SYSCALL = 12,   /* the same, at the thread's own request */
    TB_EVENT_RESUME = 14,    /* back in user mode; value: the address */
    TB_EVENT_ACCESS = 16     /* in place of a slot, the detail below; value: the address */
};

#define TB_EVENT_KIND_BITS 5
#define TB_EVENT_HEAD(kind, detail) ((uint32_t)(detail) << TB_EVENT_KIND_BITS | (kind))

/* The detail of TB_EVENT_ACCESS. While those are recorded, TB_EVENT_REPS has the first field. */
enum {
    TB_DETAIL_INSN_MASK = TB_SUPERBLOCK_MAX_LENGTH - 1, /* its index in the superblock */
    TB_DETAIL_STYLE_SHIFT = 5,                          /* of an enum tb_access_style */
    TB_DETAIL_STYLE_MASK = 7 << TB_DETAIL_STYLE_SHIFT,
    TB_DETAIL_DESCENDS = 1 << 8,
    TB_DETAIL_KIND_SHIFT = 9,
    TB_DETAIL_NBYTES_SHIFT = 11,
};

struct __attribute__((packed)) tb_event {
    uint32_t head; /* slot << TB_EVENT_KIND_BITS | kind */
    uint64_t value;
};

#define TB_EVENT_NWORDS (sizeof(struct tb_event) / sizeof(uint32_t))

/*
 * A chain of superblocks starts with `next` no further than `full`, and ends at its first exit
 * after this many ticks, or when translated code is left later. What it stores unchecked fits in
 * the slack that ring.c leaves.
 */
#define TB_CHAIN_MAX_TICKS 2000

struct tb_ring_cursor {
    uint32_t *next, *full;
    uint64_t sp; /* as the recorder will have it, once it has read up to `next` */
};
extern struct tb_ring_cursor tb_ring;

typedef void tb_ring_consumer(void *context, const uint32_t *words, size_t nwords);

void tb_ring_start(tb_ring_consumer *consume, void *context);
/* Hands the stored events to the recorder's thread. */
void tb_ring_flush(void);
/* Returns once all events are consumed. Until the next flush the caller may use the context. */
void tb_ring_drain(void);
/* Drains, and ends the thread. */
void tb_ring_stop(void);

static inline void tb_ring_put_unchecked(uint32_t head, uint64_t value)
{
    struct tb_event *event = (struct tb_event *)tb_ring.next;
    tb_ring.next += TB_EVENT_NWORDS;
    event->head = head;
    event->value = value;
}

/* These two do not check for room either. */
static inline void tb_ring_put_sp(uint64_t sp)
{
    tb_ring_put_unchecked(TB_EVENT_STACK, tb_ring.sp = sp);
}

static inline void tb_ring_put_exit(uint32_t slot, bool taken, uint64_t sp)
{
    if (__builtin_expect(!tb_exit_can_hold(sp - tb_ring.sp), false))
        tb_ring_put_sp(sp);
    *tb_ring.next++ = tb_exit_word(slot, taken, sp - tb_ring.sp);
    tb_ring.sp = sp;
}

static inline void tb_ring_put(uint32_t head, uint64_t value)
{
    tb_ring_put_unchecked(head, value);
    if (tb_ring.next >= tb_ring.full)
        tb_ring_flush();
}

#endif
