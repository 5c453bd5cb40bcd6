/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "counts.h"

#include "replay.h"

#define BATCH_NSTEPS (1U << 18)

static void add_totals(struct tr_totals *sum, const struct tr_totals *part)
{
    sum->logged += part->logged;
    sum->unlogged += part->unlogged;
    sum->rep_iterations += part->rep_iterations;
}

static void count_threads(struct tr_counts *counts, const struct tr_tally *tally,
                          const struct tr_selection *selection)
{
    const struct tr_tables *tables = counts->tables;
    counts->threads = g_new0(struct tr_totals, tables->threads->len);
    counts->spaces = g_new0(struct tr_totals, tables->spaces->len);
    for (uint32_t thread = 0; thread < tables->threads->len; thread++) {
        if (!tr_selection_has_thread(selection, tables, thread))
            continue;
        counts->threads[thread] = tr_tally_thread(tally, thread);
        add_totals(&counts->spaces[tr_thread_at(tables, thread)->space], &counts->threads[thread]);
        add_totals(&counts->totals, &counts->threads[thread]);
    }
}

static void count_runs(struct tr_counts *counts, const struct tr_tally *tally,
                       const struct tr_selection *selection)
{
    const struct tr_tables *tables = counts->tables;
    counts->runs = g_new0(struct tr_run_count, tables->runs->len);
    counts->insns = g_new0(uint64_t, tables->insns->len);
    for (uint32_t number = 0; number < tables->runs->len; number++) {
        const struct tr_run *run = tr_run_at(tables, number);
        const uint32_t *insns = tr_run_insns(tables, run);
        if (!tr_selection_has_space(selection, tr_insn_at(tables, insns[0])->space))
            continue;
        counts->runs[number] = tr_tally_run(tally, number);
        for (uint32_t i = 0; i < run->length; i++)
            counts->insns[insns[i]] += counts->runs[number].executions;
    }
}

static void count_joins(struct tr_counts *counts, const struct tr_tally *tally)
{
    counts->joins = tr_tally_joins(tally);
    struct tr_join *joins = (struct tr_join *)counts->joins->data;
    guint nkept = 0;
    for (guint i = 0; i < counts->joins->len; i++)
        if (counts->runs[joins[i].from].executions)
            joins[nkept++] = joins[i];
    g_array_set_size(counts->joins, nkept);
}

static struct tr_counts *from_tally(const struct tr_tables *tables, const struct tr_tally *tally,
                                    const struct tr_selection *selection)
{
    struct tr_counts *counts = g_new0(struct tr_counts, 1);
    counts->tables = tables;
    count_threads(counts, tally, selection);
    count_runs(counts, tally, selection);
    count_joins(counts, tally);
    return counts;
}

/* Each call on a tally has a fixed cost, so steps go in by the batch. */
struct recount {
    struct tr_tally *tally;
    tr_step *steps;
    size_t nsteps;
};

static void flush(struct recount *recount)
{
    tr_tally_add(recount->tally, recount->steps, recount->nsteps);
    recount->nsteps = 0;
}

static bool recount_moment(const struct tr_moment *moment, void *data)
{
    struct recount *recount = data;
    recount->steps[recount->nsteps++] = moment->step;
    if (recount->nsteps == BATCH_NSTEPS)
        flush(recount);
    return true;
}

static struct tr_counts *from_replay(struct tr_trace *trace, const struct tr_selection *selection,
                                     GError **error)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    struct recount recount = { .tally = tr_tally_new(tables),
                               .steps = g_new(tr_step, BATCH_NSTEPS) };
    struct tr_counts *counts = NULL;
    if (tr_replay(trace, selection, recount_moment, &recount, error)) {
        flush(&recount);
        counts = from_tally(tables, recount.tally, selection);
    }
    g_free(recount.steps);
    tr_tally_free(recount.tally);
    return counts;
}

struct tr_counts *tr_counts_new(struct tr_trace *trace, const struct tr_selection *selection,
                                bool verify, GError **error)
{
    if (verify || tr_selection_needs_replay(selection))
        return from_replay(trace, selection, error);
    return from_tally(tr_trace_tables(trace), tr_trace_tally(trace), selection);
}

void tr_counts_free(struct tr_counts *counts)
{
    if (!counts)
        return;
    g_free(counts->insns);
    g_free(counts->runs);
    g_array_unref(counts->joins);
    g_free(counts->threads);
    g_free(counts->spaces);
    g_free(counts);
}
