/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "counts.h"

#include "common/pairs.h"
#include "filter/walk/walk.h"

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
    struct tr_tables *tables;
    struct tr_tally *tally;
    struct tr_pairs parts; /* of runs, by first member and length */
    uint32_t nwhole_runs;
    tr_step *steps;
    size_t nsteps;
    bool diverted; /* the last step added was a TR_STEP_DIVERT */
};

static void flush(struct recount *recount)
{
    tr_tally_add(recount->tally, recount->steps, recount->nsteps);
    recount->nsteps = 0;
}

/* Part of a run becomes a run of its own. */
static tr_step step_of_run(struct recount *recount, const struct tr_moment *moment)
{
    const struct tr_run *whole = tr_run_at(recount->tables, tr_step_operand(moment->step));
    if (moment->ninsns == whole->length)
        return moment->step;
    struct tr_run part = { whole->first + moment->offset, moment->ninsns };
    uint32_t number =
        recount->nwhole_runs + tr_pairs_number(&recount->parts, part.first, part.length);
    if (number == recount->tables->runs->len)
        g_array_append_val(recount->tables->runs, part);
    return tr_step_make(tr_step_kind(moment->step), number);
}

static bool recount_moment(const struct tr_moment *moment, void *data)
{
    struct recount *recount = data;
    tr_step step = moment->step;
    bool diverts =
        !moment->selected && moment->ninsns; /* so that no block spans what is left out */
    if ((diverts && recount->diverted) || (!moment->selected && tr_step_kind(step) == TR_STEP_REPS))
        return true;
    if (diverts)
        step = tr_step_make(TR_STEP_DIVERT, 0);
    else if (moment->insns)
        step = step_of_run(recount, moment);
    recount->diverted = diverts;
    recount->steps[recount->nsteps++] = step;
    if (recount->nsteps == BATCH_NSTEPS)
        flush(recount);
    return true;
}

static struct tr_counts *from_replay(struct tr_trace *trace, const struct tr_selection *selection,
                                     GError **error)
{
    struct tr_tables *tables = g_memdup2(tr_trace_tables(trace), sizeof *tables);
    tables->runs = g_array_copy(tables->runs);
    struct recount recount = { .tables = tables,
                               .tally = tr_tally_new(tables),
                               .nwhole_runs = tables->runs->len,
                               .steps = g_new(tr_step, BATCH_NSTEPS) };
    tr_pairs_init(&recount.parts, sizeof(struct tr_pair));
    struct tr_observer observer = { .visit = recount_moment, .data = &recount };
    bool done = tr_observe(trace, selection, &observer, error);
    flush(&recount);
    struct tr_counts *counts = from_tally(tables, recount.tally, selection);
    counts->own_tables = tables;
    tr_pairs_clear(&recount.parts);
    g_free(recount.steps);
    tr_tally_free(recount.tally);
    if (!done)
        g_clear_pointer(&counts, tr_counts_free);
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
    if (counts->own_tables)
        g_array_unref(counts->own_tables->runs);
    g_free(counts->own_tables);
    g_free(counts->insns);
    g_free(counts->runs);
    g_array_unref(counts->joins);
    g_free(counts->threads);
    g_free(counts->spaces);
    g_free(counts);
}
