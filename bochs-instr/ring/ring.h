/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Carries what the CPU did from the emulator's thread to the recorder's. The emulator only stores
 * a token for each piece of code that it leaves; naming, coding and compressing happen elsewhere.
 */
#ifndef INSTR_RING_RING_H
#define INSTR_RING_RING_H

#include <stddef.h>
#include <stdint.h>

#include "libtrace/include/model.h"

/*
 * A piece is one of Bochs's decoded traces: straight-line code at one address, which runs from its
 * first instruction until a branch is taken or something interrupts. Each decoded instruction has
 * a slot, and a later piece may take the same slots over.
 */
#define TR_SUPERBLOCK_MAX_LENGTH 32
#define TR_SLOT_COUNT (1U << 20)

struct tr_superblock_insn {
    uint32_t slot;
    uint8_t kind; /* enum tr_insn_kind */
    uint8_t nbytes;
    uint8_t bytes[TR_INSN_MAX_NBYTES];
};

struct tr_superblock {
    uint64_t vaddr;
    uint8_t bits;
    uint8_t length;
    struct tr_superblock_insn insns[TR_SUPERBLOCK_MAX_LENGTH]; /* allocated only up to `length` */
};

enum tr_event_kind {
    TR_EVENT_EXIT,    /* a piece ran up to and including this slot; value: the stack pointer */
    TR_EVENT_TAKEN,   /* the same, and that was a conditional branch, taken */
    TR_EVENT_CUT,     /* the piece that starts at this slot stopped before the address in value */
    TR_EVENT_REPS,    /* value: REP iterations */
    TR_EVENT_SUPERBLOCK,   /* value: a struct tr_superblock, which the recorder frees */
    TR_EVENT_THREAD,  /* value: the struct tr_task that runs from now on */
    TR_EVENT_STACK,   /* value: the stack pointer for the token that follows */
    TR_EVENT_SUSPEND, /* the kernel took over; value: the address of the next instruction */
    TR_EVENT_SYSCALL, /* the same, at the thread's own request */
    TR_EVENT_RESUME,  /* back in user mode; value: the address */
    TR_EVENT_ACCESS   /* in place of a slot, the detail below; value: the address */
};

#define TR_EVENT_KIND_BITS 5
#define TR_EVENT_HEAD(kind, detail) ((uint32_t)(detail) << TR_EVENT_KIND_BITS | (kind))

/* The detail of TR_EVENT_ACCESS. While there are such tokens, TR_EVENT_REPS has the first field. */
enum {
    TR_DETAIL_INSN_MASK = TR_SUPERBLOCK_MAX_LENGTH - 1, /* the instruction's place in its piece */
    TR_DETAIL_STYLE_SHIFT = 5,                     /* of an enum tr_access_style */
    TR_DETAIL_STYLE_MASK = 7 << TR_DETAIL_STYLE_SHIFT,
    TR_DETAIL_DESCENDS = 1 << 8,
    TR_DETAIL_KIND_SHIFT = 9,
    TR_DETAIL_NBYTES_SHIFT = 11,
};

struct __attribute__((packed)) tr_event {
    uint32_t head; /* slot << TR_EVENT_KIND_BITS | kind */
    uint64_t value;
};

/* This many tokens always fit past `full`, so that linked pieces can store theirs unchecked. */
#define TR_RING_SLACK 8192

struct tr_ring_cursor {
    struct tr_event *next, *full;
};
extern struct tr_ring_cursor tr_ring;

typedef void tr_ring_consumer(void *context, const struct tr_event *events, size_t nevents);
/* Run by the emulator's thread when it would otherwise wait. False when there is nothing to do. */
typedef bool tr_ring_helper(void *context);

void tr_ring_start(tr_ring_consumer *consume, tr_ring_helper *help, void *context);
/* Hands the stored tokens to the recorder's thread. */
void tr_ring_flush(void);
/* Returns once all tokens are consumed. Until the next flush the caller may use the context. */
void tr_ring_drain(void);
/* Drains, and ends the thread. */
void tr_ring_stop(void);

static inline void tr_ring_put_unchecked(uint32_t head, uint64_t value)
{
    struct tr_event *event = tr_ring.next++;
    event->head = head;
    event->value = value;
}

static inline void tr_ring_put(uint32_t head, uint64_t value)
{
    tr_ring_put_unchecked(head, value);
    if (tr_ring.next >= tr_ring.full)
        tr_ring_flush();
}

#endif
