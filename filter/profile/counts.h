/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How often each selected thing ran. Reports need not know whether a walk was needed. */
#ifndef FILTER_PROFILE_COUNTS_H
#define FILTER_PROFILE_COUNTS_H

#include "filter/base/failure.h"
#include "filter/walk/selection.h"
#include "libtrace/read/reader.h"

/* What is not selected counts 0. */
struct tf_counts {
    const struct tr_tables *tables; /* the trace's, plus a block for each partly selected one */
    struct tr_tables *own_tables;
    uint64_t *insns;               /* by instruction */
    struct tr_block_count *blocks; /* by block */
    GArray *fallthroughs;          /* struct tr_fallthrough */
    struct tr_totals *threads;     /* by thread */
    struct tr_totals *processes;   /* by process */
    struct tr_totals totals;
};

/* Uses the stored sums where they suffice, unless `verify` is set. NULL on failure. */
struct tf_counts *tf_counts_new(struct tr_trace *trace, const struct tf_selection *selection,
                                bool verify, GError **error);
void tf_counts_free(struct tf_counts *counts);

static inline uint64_t tf_total(const struct tr_totals *totals)
{
    return totals->logged + totals->unlogged;
}

#endif
