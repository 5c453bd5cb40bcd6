/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How often each selected thing ran. Reports need not know whether a walk was needed. */
#ifndef FILTER_PROFILE_COUNTS_H
#define FILTER_PROFILE_COUNTS_H

#include "filter/base/failure.h"
#include "filter/walk/selection.h"
#include "recount.h"

/*
 * The first instruction seen to follow another with no branch taken, and how often it did. One is
 * enough for basic blocks: where a second exists, neither follows every time.
 */
struct tf_follower {
    uint32_t insn;
    uint64_t count;
};

/* What is not selected counts 0. */
typedef struct tf_counts {
    const struct tr_tables *tables;
    uint32_t process;              /* TR_NONE when these add up several */
    uint64_t *insns, *taken;       /* by instruction */
    struct tf_follower *followers; /* by instruction */
    GArray *ran;                   /* uint32_t: the instructions that count, in order */
    struct tr_totals *threads;     /* by thread */
    struct tr_totals *processes;   /* by process */
    struct tr_totals totals;
    struct tf_kernel_work *causes; /* by cause, in any mode */
    uint64_t nkernel;              /* the part of the total that is the kernel's */
    /* The rest is private. */
    enum tr_mode mode;
    struct tr_trace *trace;
    struct tf_recount *recount; /* NULL when the stored sums sufficed */
    uint64_t *has_run;          /* a bit for each instruction */
} tf_counts;

/* Uses the stored sums where they suffice, unless `verify` is set. NULL on failure. */
struct tf_counts *tf_counts_new(struct tr_trace *trace, const struct tf_selection *selection,
                                bool verify, GError **error);
void tf_counts_free(struct tf_counts *counts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_counts, tf_counts_free)

/* `counts` is one process's, has no totals of threads or processes, and lasts for the call. */
typedef void tf_process_visitor(const struct tf_counts *counts, void *data);
/* Processes share instructions, so a report that has rows for each asks for them in turn. */
bool tf_counts_each_process(const struct tf_counts *counts, tf_process_visitor *visit, void *data,
                            GError **error);

static inline uint32_t tf_counts_ran_at(const struct tf_counts *counts, guint index)
{
    return g_array_index(counts->ran, uint32_t, index);
}

static inline uint64_t tf_total(const struct tr_totals *totals)
{
    return totals->logged + totals->unlogged;
}

#endif
