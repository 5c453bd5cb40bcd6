/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Carries what the CPU did from the emulator's thread to the recorder's. The emulator only stores
 * an event for each superblock that it leaves; naming, coding and compressing happen elsewhere.
 */
#ifndef BOCHS_INSTR_RING_RING_H
#define BOCHS_INSTR_RING_RING_H

#include <stddef.h>
#include <stdint.h>

#include "libtrace/include/model.h"

/*
 * A superblock ("trace" to Bochs) is adjacent instructions that were decoded together. It runs from
 * its first until a branch is taken or something interrupts. Each decoded instruction has a slot,
 * its number in the emulator's cache, which a later superblock may take over.
 */
#define TB_SUPERBLOCK_MAX_LENGTH 32
#define TB_SLOT_COUNT (1U << 20)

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

enum tb_event_kind {
    TB_EVENT_EXIT,       /* a superblock ran up to and including this slot; value: stack pointer */
    TB_EVENT_TAKEN,      /* the same, and that was a conditional branch, taken */
    TB_EVENT_CUT,        /* the superblock from this slot stopped before the address in value */
    TB_EVENT_REPS,       /* value: REP iterations */
    TB_EVENT_SUPERBLOCK, /* value: a struct tb_superblock, which the recorder frees */
    TB_EVENT_THREAD,     /* value: the struct tb_task that runs from now on */
    TB_EVENT_STACK,      /* value: the stack pointer for the event that follows */
    TB_EVENT_SUSPEND,    /* the kernel took over; value: the address of the next instruction */
    TB_EVENT_SYSCALL,    /* the same, at the thread's own request */
    TB_EVENT_RESUME,     /* back in user mode; value: the address */
    TB_EVENT_ACCESS      /* in place of a slot, the detail below; value: the address */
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

/*
 * A chain of superblocks starts with `next` no further than `full`, and ends at its first exit
 * after this many ticks. Only exits are stored unchecked, and each takes a tick, so they fit in the
 * slack.
 */
#define TB_CHAIN_MAX_TICKS 2000
#define TB_RING_SLACK (2 * TB_CHAIN_MAX_TICKS)

struct tb_ring_cursor {
    struct tb_event *next, *full;
};
extern struct tb_ring_cursor tb_ring;

typedef void tb_ring_consumer(void *context, const struct tb_event *events, size_t nevents);

void tb_ring_start(tb_ring_consumer *consume, void *context);
/* Hands the stored events to the recorder's thread. */
void tb_ring_flush(void);
/* Returns once all events are consumed. Until the next flush the caller may use the context. */
void tb_ring_drain(void);
/* Drains, and ends the thread. */
void tb_ring_stop(void);

static inline void tb_ring_put_unchecked(uint32_t head, uint64_t value)
{
    struct tb_event *event = tb_ring.next++;
    event->head = head;
    event->value = value;
}

static inline void tb_ring_put(uint32_t head, uint64_t value)
{
    tb_ring_put_unchecked(head, value);
    if (tb_ring.next >= tb_ring.full)
        tb_ring_flush();
}

#endif
