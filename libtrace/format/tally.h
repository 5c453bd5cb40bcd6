/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums over a sequence of steps: all that a count needs once order is dropped. */
#ifndef LIBTRACE_FORMAT_TALLY_H
#define LIBTRACE_FORMAT_TALLY_H

#include <stddef.h>

#include "tables.h"

struct tr_tally;

struct tr_totals {
    uint64_t logged, unlogged, rep_iterations;
};

/* What the TR_STEP_KERNELs of one thread and cause add up to. */
struct tr_kernel_count {
    uint32_t thread, cause;
    uint64_t ncalls, ninsns;
};

struct tr_block_count {
    uint64_t executions;
    uint64_t taken; /* those that were TR_STEP_BLOCK_TAKEN */
};

/*
 * A fall-through edge: block `from` ends in no branch, jump, call or return, and its thread's next
 * instruction was the first of block `to`. Other threads, and handlers that resumed in place, do
 * not come between; a gap, a diversion, an exec or an abandoned handler does.
 */
struct tr_fallthrough {
    uint32_t from, to;
    uint64_t count;
};

/* Borrows `tables`, which may grow meanwhile. */
struct tr_tally *tr_tally_new(const struct tr_tables *tables);
void tr_tally_free(struct tr_tally *tally);

/* Like the edges, over all processes. */
struct tr_block_count tr_tally_block(const struct tr_tally *tally, uint32_t block);
/* How many TR_STEP_MARKs named this row. */
uint64_t tr_tally_mark(const struct tr_tally *tally, uint32_t mark);
/* Of a lane, so a thread's plain number gives its user code. */
struct tr_totals tr_tally_thread(const struct tr_tally *tally, uint32_t lane);
/* Of a thread's lanes in this mode. */
struct tr_totals tr_tally_in_mode(const struct tr_tally *tally, uint32_t thread, enum tr_mode mode);
/* Of all lanes together. */
struct tr_totals tr_tally_totals(const struct tr_tally *tally);
/* struct tr_fallthrough, in no order. It lasts as the tally does. */
const GArray *tr_tally_fallthroughs(const struct tr_tally *tally);
/* struct tr_kernel_count, likewise. */
const GArray *tr_tally_kernel_counts(const struct tr_tally *tally);

static inline void tr_totals_add(struct tr_totals *sum, const struct tr_totals *more)
{
    sum->logged += more->logged;
    sum->unlogged += more->unlogged;
    sum->rep_iterations += more->rep_iterations;
}

#endif
