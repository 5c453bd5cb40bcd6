/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What a program says to the recorder. docs/marks.md has the instructions that it uses.
 *
 * A TR_STEP_MARK names a row of the table of marks. The very next step is the mark's instruction
 * and nothing else: a block of length 1 where it is logged, or else a gap of 1. That instruction
 * counts in totals and instruction numbers, and belongs to no region.
 *
 * A probe's mark has no instruction. It comes just before the one that was probed.
 */
#ifndef LIBTRACE_INCLUDE_MARKS_H
#define LIBTRACE_INCLUDE_MARKS_H

#include <stdbool.h>
#include <stdint.h>

enum tr_mark_type {
    TR_MARK_BEGIN,          /* name: the region's */
    TR_MARK_END,            /* name: the region's */
    TR_MARK_EVENT,          /* operand: text */
    TR_MARK_VALUE,          /* name; operand: a number, to be read as int64_t */
    TR_MARK_UNSIGNED_VALUE, /* name; operand: a number */
    TR_MARK_IR,             /* name: describes the LLVM IR instructions that follow */
    TR_MARK_TOGGLE,         /* Callgrind's client requests; the next two are Cachegrind's too */
    TR_MARK_START,
    TR_MARK_STOP,
    TR_MARK_ZERO,
    TR_MARK_SSC,      /* operand: a number, the tag */
    TR_MARK_PREAMBLE, /* a client request's rotations, an SSC mark's move, or TR_FIXED_WORK */
    TR_MARK_DUMP,     /* Callgrind's; name: the dump's, or "" */
    TR_MARK_PROBE,    /* name: PLACE:REGISTER; operand: a number, to be read as int64_t */
    TR_MARK_TYPES
};

/* The tags that bound a region, by convention. */
#define TR_SSC_START 0x111
#define TR_SSC_STOP 0x222

#define TR_MARK_MAX_TEXT_NBYTES (1U << 20)

enum tr_text_status {
    TR_TEXT_WHOLE,
    TR_TEXT_NULL, /* the pointer was NULL or no user address; the text is "" */
    TR_TEXT_CUT,  /* these are only the first TR_MARK_MAX_TEXT_NBYTES */
    TR_TEXT_STATUSES
};

/* No two rows are equal, so a region's TR_BEGINs in one process all share a row. */
struct tr_mark {
    uint32_t process;
    enum tr_mark_type type;
    enum tr_text_status text_status; /* of the name */
    const char *name;                /* any bytes; "" for a type that has none */
};

/* What differs from one execution of a mark to the next. */
struct tr_mark_operand {
    uint64_t number;
    const char *text; /* any bytes; NULL but for an event */
    enum tr_text_status text_status;
};

static inline bool tr_mark_has_operand(enum tr_mark_type type)
{
    return (type >= TR_MARK_EVENT && type <= TR_MARK_UNSIGNED_VALUE) || type == TR_MARK_SSC ||
           type == TR_MARK_PROBE;
}

#endif
