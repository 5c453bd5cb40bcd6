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

#include "model.h"

/* The tags that bound a region, by convention. */
#define TR_SSC_START 0x111
#define TR_SSC_STOP 0x222

#define TR_MARK_MAX_TEXT_NBYTES (1U << 20)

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
