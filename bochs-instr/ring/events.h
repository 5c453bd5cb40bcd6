/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The events that only the module stores. They are apart from ring.h, as Bochs is built anew when
 * that changes. Each keeps a detail where ring.h's have a slot.
 */
#ifndef BOCHS_INSTR_RING_EVENTS_H
#define BOCHS_INSTR_RING_EVENTS_H

#include "libtrace/include/accesses.h"
#include "libtrace/include/marks.h"
#include "ring.h"

/* The most ticks that one entry into translated code may take. */
#define TB_TRANSLATED_MAX_TICKS 16384
/* And what it may store: for each instruction two accesses, the stack pointer and an exit. */
#define TB_TRANSLATED_MAX_NWORDS                                                                   \
    ((TB_TRANSLATED_MAX_TICKS + 2 * TB_SUPERBLOCK_MAX_LENGTH) * (3 * TB_EVENT_NWORDS + 1))

enum {
    TB_EVENT_NUMBER = 18, /* detail: an enum tb_number_kind, and an index above it */
    TB_EVENT_TEXT = 20,   /* a mark's string, for the recorder to free; detail: its text status */
    TB_EVENT_MARK = 22,   /* ends the superblock. TB_MARK_DETAIL; value: a struct tb_mark_name */
    TB_EVENT_CLOCK = 24,  /* a clock was read. Detail: the stack pointer's low bits; value: ns */
    TB_EVENT_PAUSE = 26,  /* value: the position of a PAUSE in the running superblock, from 1 */
    TB_EVENT_STACK_LOAD = 28, /* the stack pointer is loaded; value: the word it is from, or 0 */
    TB_EVENT_KERNEL = 30,     /* the low bits of its detail are one of the following */
};

enum tb_kernel_event {
    TB_KERNEL_RUNS,        /* value: the struct tb_task for which it is logged from now on */
    TB_KERNEL_INTERRUPTED, /* a handler of its own starts; value: where it was */
    TB_KERNEL_RETURNED,    /* from a function that was left out */
    TB_KERNEL_DONE,        /* value: the task whose system call, fault or interrupt is over */
    TB_KERNEL_CALL,        /* then; value: that work's instructions. Above these bits, its cause */
};

#define TB_KERNEL_EVENT_BITS 3
#define TB_KERNEL_HEAD(what, cause)                                                                \
    TB_EVENT_HEAD(TB_EVENT_KERNEL, (cause) << TB_KERNEL_EVENT_BITS | (what))

/* All larger numbers of system calls are one cause, so that the trace's table cannot fill. */
#define TB_CAUSE_NUMBERS 1000
#define TB_CAUSE(kind, number)                                                                     \
    ((kind)*TB_CAUSE_NUMBERS + ((number) < TB_CAUSE_NUMBERS ? (number) : TB_CAUSE_NUMBERS - 1))

/* What the value of a TB_EVENT_NUMBER is. */
enum tb_number_kind {
    TB_NUMBER_OPERAND, /* of the mark that follows */
    TB_NUMBER_PAGE,    /* a linear page, which from now on lies at the next number: */
    TB_NUMBER_PAGE_PADDR,
    TB_NUMBER_CODE_PADDR, /* of the next new superblock's page. Index 1: of its second, or none */
    TB_NUMBER_REGISTER,   /* for the probe that follows. Index: an enum tr_register_source */
    TB_NUMBER_PROBE_32,   /* the address of a probed instruction that starts, in 32-bit code. */
    TB_NUMBER_PROBE_64,   /* Index: its own in the running superblock */
};

#define TB_NUMBER_KIND_BITS 3

static inline void tb_ring_put_number(enum tb_number_kind kind, unsigned index, uint64_t value)
{
    tb_ring_put(TB_EVENT_HEAD(TB_EVENT_NUMBER, index << TB_NUMBER_KIND_BITS | kind), value);
}

/* An event that its writer may still change. It becomes NULL when the events are handed over. */
extern struct tb_event *tb_ring_open_event;

/*
 * A TB_EVENT_SUPERBLOCK has its length and bits for a detail, and its address for a value. Its
 * instructions follow it in the ring.
 */
#define TB_SUPERBLOCK_DETAIL(length, bits) ((length) << 8 | (bits))
#define TB_SUPERBLOCK_INSN_NWORDS (sizeof(struct tb_superblock_insn) / sizeof(uint32_t))
void tb_ring_put_superblock(const struct tb_superblock *superblock);

static inline unsigned tb_superblock_length(uint32_t head)
{
    return head >> TB_EVENT_KIND_BITS >> 8;
}

static inline uint8_t tb_superblock_bits(uint32_t head)
{
    return (uint8_t)(head >> TB_EVENT_KIND_BITS);
}

/* `nth` is its instruction's index in the superblock. */
static inline uint32_t tb_access_head(unsigned nth, enum tr_access_kind kind, unsigned nbytes)
{
    return TB_EVENT_HEAD(TB_EVENT_ACCESS,
                         nth | kind << TB_DETAIL_KIND_SHIFT | nbytes << TB_DETAIL_NBYTES_SHIFT);
}

static inline bool tb_is_exit(uint32_t word)
{
    return word & TB_EXIT_FLAG;
}

static inline uint32_t tb_exit_slot(uint32_t word)
{
    return word >> TB_EXIT_SLOT_SHIFT & (TB_SLOT_COUNT - 1);
}

static inline int64_t tb_exit_sp_move(uint32_t word)
{
    return (int64_t)((int32_t)word >> TB_EXIT_MOVE_SHIFT) * TB_EXIT_MOVE_UNIT;
}

/* These are for the other events. */
static inline unsigned tb_event_kind_of(uint32_t head)
{
    return head & ((1U << TB_EVENT_KIND_BITS) - 1);
}

static inline uint64_t tb_event_value(const uint32_t *head)
{
    return ((const struct tb_event *)head)->value;
}

static inline size_t tb_event_nwords(uint32_t head)
{
    if (tb_is_exit(head))
        return 1;
    return TB_EVENT_NWORDS + (tb_event_kind_of(head) == TB_EVENT_SUPERBLOCK
                                  ? tb_superblock_length(head) * TB_SUPERBLOCK_INSN_NWORDS
                                  : 0);
}

/* What the recorder does at a mark, beyond writing it. */
enum tb_mark_duty {
    TB_MARK_ONLY,
    TB_MARK_PUSHES,     /* keeps the name for the thread */
    TB_MARK_POPS,       /* takes the last that was kept for its own */
    TB_MARK_FIXES_WORK, /* forgets the thread's trials so far */
};

#define TB_MARK_DUTY_SHIFT 8
#define TB_MARK_DETAIL(type, duty) ((duty) << TB_MARK_DUTY_SHIFT | (type))

/* There is one for each distinct name, and it lasts. */
struct tb_mark_name {
    const char *text;
    size_t length;
    enum tr_text_status text_status;
    /* The recorder's own: the row in which this name was last used, plus 1, by type. */
    struct {
        uint32_t process, row_plus_one;
    } known[TR_MARK_TYPES];
};

/* How an instruction's accesses, as the emulator makes them, become those of the trace. */
enum tb_access_style {
    TB_STYLE_MERGED,      /* those that touch are one */
    TB_STYLE_APART,       /* a string instruction without REP */
    TB_STYLE_ELEMENTS,    /* a gather or scatter: a fault keeps what it has done */
    TB_STYLE_REP,         /* only the first iteration's are needed; TB_EVENT_REPS counts them */
    TB_STYLE_BYTE_MASKED, /* MASKMOVQ and MASKMOVDQU, emulated as read-modify-write */
    TB_STYLE_PAGED, /* in no event: a merged one, kept from the quick way for its page's sake */
};

#endif
