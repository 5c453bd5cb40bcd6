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

static void count_threads(struct tf_counts *counts, const struct tr_tally *tally,
                          const struct tf_selection *selection)
{
    const struct tr_tables *tables = counts->tables;
    counts->threads = g_new0(struct tr_totals, tables->threads->len);
    counts->processes = g_new0(struct tr_totals, tables->processes->len);
    for (uint32_t thread = 0; thread < tables->threads->len; thread++) {
        if (!tf_selection_has_thread(selection, tables, thread))
            continue;
        counts->threads[thread] = tr_tally_thread(tally, thread);
        add_totals(&counts->processes[tr_thread_at(tables, thread)->process],
                   &counts->threads[thread]);
        add_totals(&counts->totals, &counts->threads[thread]);
    }
}

static void count_blocks(struct tf_counts *counts, const struct tr_tally *tally,
                         const struct tf_selection *selection)
{
    const struct tr_tables *tables = counts->tables;
    counts->blocks = g_new0(struct tr_block_count, tables->blocks->len);
    counts->insns = g_new0(uint64_t, tables->insns->len);
    for (uint32_t number = 0; number < tables->blocks->len; number++) {
        const struct tr_block *block = tr_block_at(tables, number);
        const uint32_t *insns = tr_block_insns(tables, block);
        if (!tf_selection_has_process(selection, tr_insn_at(tables, insns[0])->process))
            continue;
        counts->blocks[number] = tr_tally_block(tally, number);
        for (uint32_t i = 0; i < block->length; i++)
            counts->insns[insns[i]] += counts->blocks[number].executions;
    }
}

static void count_fallthroughs(struct tf_counts *counts, const struct tr_tally *tally)
{
    counts->fallthroughs = tr_tally_fallthroughs(tally);
    struct tr_fallthrough *fallthroughs = (struct tr_fallthrough *)counts->fallthroughs->data;
    guint nkept = 0;
    for (guint i = 0; i < counts->fallthroughs->len; i++)
        if (counts->blocks[fallthroughs[i].from].executions)
            fallthroughs[nkept++] = fallthroughs[i];
    g_array_set_size(counts->fallthroughs, nkept);
}

static struct tf_counts *from_tally(const struct tr_tables *tables, const struct tr_tally *tally,
                                    const struct tf_selection *selection)
{
    struct tf_counts *counts = g_new0(struct tf_counts, 1);
    counts->tables = tables;
    count_threads(counts, tally, selection);
    count_blocks(counts, tally, selection);
    count_fallthroughs(counts, tally);
    return counts;
}

/* Each call on a tally has a fixed cost, so steps go in by the batch. */
struct recount {
    struct tr_tables *tables;
    struct tr_tally *tally;
    struct tr_pairs parts; /* of blocks, by their `first` and `length` */
    uint32_t nwhole_blocks;
    tr_step *steps;
    size_t nsteps;
    bool diverted; /* the last step added was a TR_STEP_DIVERT */
};

static void flush(struct recount *recount)
{
    tr_tally_add(recount->tally, recount->steps, recount->nsteps);
    recount->nsteps = 0;
}

/* Part of a block becomes a block of its own. */
static tr_step step_of_block(struct recount *recount, const struct tf_walk_event *event)
{
    const struct tr_block *whole = tr_block_at(recount->tables, tr_step_operand(event->step));
    if (event->ninsns == whole->length)
        return event->step;
    struct tr_block part = { whole->first + event->offset, event->ninsns };
    uint32_t number =
        recount->nwhole_blocks + tr_pairs_number(&recount->parts, part.first, part.length);
    if (number == recount->tables->blocks->len)
        g_array_append_val(recount->tables->blocks, part);
    return tr_step_make(tr_step_kind(event->step), number);
}

static bool recount_event(const struct tf_walk_event *event, void *data)
{
    struct recount *recount = data;
    tr_step step = event->step;
    bool diverts = !event->selected && event->ninsns; /* no basic block may span what is left out */
    if ((diverts && recount->diverted) || (!event->selected && tr_step_kind(step) == TR_STEP_REPS))
        return true;
    if (diverts)
        step = tr_step_make(TR_STEP_DIVERT, 0);
    else if (event->insns)
        step = step_of_block(recount, event);
    recount->diverted = diverts;
    recount->steps[recount->nsteps++] = step;
    if (recount->nsteps == BATCH_NSTEPS)
        flush(recount);
    return true;
}

static struct tf_counts *from_walk(struct tr_trace *trace, const struct tf_selection *selection,
                                   GError **error)
{
    struct tr_tables *tables = g_memdup2(tr_trace_tables(trace), sizeof *tables);
    tables->blocks = g_array_copy(tables->blocks);
    struct recount recount = { .tables = tables,
                               .tally = tr_tally_new(tables),
                               .nwhole_blocks = tables->blocks->len,
                               .steps = g_new(tr_step, BATCH_NSTEPS) };
    tr_pairs_init(&recount.parts, sizeof(struct tr_pair));
    struct tf_observer observer = { .visit = recount_event, .data = &recount };
    bool done = tf_observe(trace, selection, &observer, error);
    flush(&recount);
    struct tf_counts *counts = from_tally(tables, recount.tally, selection);
    counts->own_tables = tables;
    tr_pairs_clear(&recount.parts);
    g_free(recount.steps);
    tr_tally_free(recount.tally);
    if (!done)
        g_clear_pointer(&counts, tf_counts_free);
    return counts;
}

struct tf_counts *tf_counts_new(struct tr_trace *trace, const struct tf_selection *selection,
                                bool verify, GError **error)
{
    if (verify || tf_selection_needs_walk(selection))
        return from_walk(trace, selection, error);
    return from_tally(tr_trace_tables(trace), tr_trace_tally(trace), selection);
}

void tf_counts_free(struct tf_counts *counts)
{
    if (!counts)
        return;
    if (counts->own_tables)
        g_array_unref(counts->own_tables->blocks);
    g_free(counts->own_tables);
    g_free(counts->insns);
    g_free(counts->blocks);
    g_array_unref(counts->fallthroughs);
    g_free(counts->threads);
    g_free(counts->processes);
    g_free(counts);
}
