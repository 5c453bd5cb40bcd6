/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "counts.h"

#define WORD_NBITS 64

static void count_lane(struct tf_counts *counts, uint32_t lane)
{
    if (!tr_mode_takes(counts->mode, tr_lane_is_kernel(lane)))
        return;
    struct tr_totals totals = counts->recount
                                  ? counts->recount->lanes[tr_lane_index(lane)]
                                  : tr_tally_thread(tr_trace_tally(counts->trace), lane);
    tr_totals_add(&counts->threads[tr_lane_thread(lane)], &totals);
    tr_totals_add(&counts->processes[tr_lane_process(counts->tables, lane)], &totals);
    tr_totals_add(&counts->totals, &totals);
    counts->nkernel += tr_lane_is_kernel(lane) ? tf_total(&totals) : 0;
}

static void count_threads(struct tf_counts *counts, const struct tf_selection *selection)
{
    const struct tr_tables *tables = counts->tables;
    counts->threads = g_new0(struct tr_totals, tables->threads->len);
    counts->processes = g_new0(struct tr_totals, tables->processes->len);
    for (uint32_t thread = 0; thread < tables->threads->len; thread++) {
        if (!tf_selection_has_thread(selection, tables, thread))
            continue;
        count_lane(counts, thread);
        count_lane(counts, thread + TR_KERNEL_LANE);
    }
}

static void count_causes(struct tf_counts *counts, const struct tf_selection *selection)
{
    if (counts->recount) {
        counts->causes = g_steal_pointer(&counts->recount->causes);
        return;
    }
    const struct tr_tally *tally = tr_trace_tally(counts->trace);
    counts->causes = g_new0(struct tf_kernel_work, counts->tables->causes->len);
    for (uint32_t i = 0; i < tally->kernel_counts->len; i++) {
        struct tr_kernel_count count = tr_tally_kernel_count(tally, i);
        if (!tf_selection_has_thread(selection, counts->tables, count.thread))
            continue;
        counts->causes[count.cause].ncalls += count.ncalls;
        counts->causes[count.cause].ninsns += count.ninsns;
    }
}

static void follow(struct tf_counts *counts, uint32_t from, uint32_t to, uint64_t count)
{
    struct tf_follower *follower = &counts->followers[from];
    if (!counts->insns[from])
        return;
    if (follower->count == 0)
        follower->insn = to;
    if (follower->insn == to)
        follower->count += count;
}

static void add_run(struct tf_counts *counts, const uint32_t *insns, uint32_t ninsns,
                    struct tr_block_count count)
{
    if (!count.executions)
        return;
    for (uint32_t i = 0; i < ninsns; i++) {
        counts->insns[insns[i]] += count.executions;
        counts->has_run[insns[i] / WORD_NBITS] |= UINT64_C(1) << insns[i] % WORD_NBITS;
        if (i + 1 < ninsns)
            follow(counts, insns[i], insns[i + 1], count.executions);
    }
    if (count.taken)
        counts->taken[insns[ninsns - 1]] += count.taken;
}

static void add_block(struct tf_counts *counts, uint32_t number, struct tr_block_count count)
{
    const struct tr_block *block = tr_block_at(counts->tables, number);
    if (tr_mode_takes(counts->mode, block->is_kernel))
        add_run(counts, tr_block_insns(counts->tables, block), block->length, count);
}

static void add_fallthrough(struct tf_counts *counts, struct tr_fallthrough edge)
{
    const struct tr_tables *tables = counts->tables;
    const struct tr_block *from = tr_block_at(tables, edge.from);
    follow(counts, tr_block_insns(tables, from)[from->length - 1],
           tr_block_insns(tables, tr_block_at(tables, edge.to))[0], edge.count);
}

static void add_tally(struct tf_counts *counts)
{
    const struct tr_tally *tally = tr_trace_tally(counts->trace);
    for (uint32_t block = 0; block < counts->tables->blocks->len; block++)
        add_block(counts, block, tr_tally_block(tally, block));
    for (uint32_t i = 0; i < tally->fallthroughs->len; i++)
        add_fallthrough(counts, tr_tally_fallthrough(tally, i));
}

static void add_block_sum(const struct tr_block_sum *sum, void *counts)
{
    add_block(counts, sum->block, (struct tr_block_count){ sum->executions, sum->taken });
}

static void add_edge_sum(const struct tr_edge_sum *sum, void *counts)
{
    add_fallthrough(counts, (struct tr_fallthrough){ sum->from, sum->to, sum->count });
}

static void add_recount(struct tf_counts *counts, const struct tf_recount *recount)
{
    size_t nruns;
    const struct tf_run *runs = tf_recount_runs(recount, counts->process, &nruns);
    for (const struct tf_run *run = runs; run < runs + nruns; run++)
        if (run->from == TR_NONE)
            add_run(counts, run->insns, run->ninsns, run->count);
    for (const struct tf_run *run = runs; run < runs + nruns; run++)
        if (run->from != TR_NONE)
            follow(counts, run->from, run->insns[0], run->count.executions);
}

static void list_ran(struct tf_counts *counts)
{
    for (uint32_t word = 0; word <= counts->tables->insns->len / WORD_NBITS; word++) {
        for (uint64_t *bits = &counts->has_run[word]; *bits; *bits &= *bits - 1) {
            uint32_t insn = word * WORD_NBITS + __builtin_ctzll(*bits);
            g_array_append_val(counts->ran, insn);
        }
    }
}

/* Of `counts->process`, which all count 0 so far. */
static bool count_insns(struct tf_counts *counts, const struct tf_recount *recount, GError **error)
{
    struct tr_error cause;
    if (recount)
        add_recount(counts, recount);
    else if (counts->process == TR_NONE || counts->tables->processes->len == 1)
        add_tally(counts);
    else if (!tr_trace_visit_sums(counts->trace, counts->process, add_block_sum, add_edge_sum,
                                  counts, &cause))
        return tf_fail_reading(error, cause);
    list_ran(counts);
    return true;
}

static struct tf_counts *new_zeros(struct tr_trace *trace, uint32_t process, enum tr_mode mode)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    struct tf_counts counts = { tables,
                                process,
                                .insns = g_new0(uint64_t, tables->insns->len),
                                .taken = g_new0(uint64_t, tables->insns->len),
                                .followers = g_new0(struct tf_follower, tables->insns->len),
                                .ran = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                .mode = mode,
                                .trace = trace,
                                .has_run = g_new0(uint64_t, tables->insns->len / WORD_NBITS + 1) };
    return g_memdup2(&counts, sizeof counts);
}

struct tf_counts *tf_counts_new(struct tr_trace *trace, const struct tf_selection *selection,
                                bool verify, GError **error)
{
    g_autoptr(tf_counts) counts =
        new_zeros(trace, selection->process, tf_selection_mode(selection));
    if ((verify || tf_selection_needs_walk(selection)) &&
        !(counts->recount = tf_recount_new(trace, selection, error)))
        return NULL;
    count_threads(counts, selection);
    count_causes(counts, selection);
    return count_insns(counts, counts->recount, error) ? g_steal_pointer(&counts) : NULL;
}

static void zero(struct tf_counts *counts)
{
    for (guint i = 0; i < counts->ran->len; i++) {
        uint32_t insn = tf_counts_ran_at(counts, i);
        counts->insns[insn] = counts->taken[insn] = counts->followers[insn].count = 0;
    }
    g_array_set_size(counts->ran, 0);
}

bool tf_counts_each_process(const struct tf_counts *counts, tf_process_visitor *visit, void *data,
                            GError **error)
{
    if (counts->process != TR_NONE) {
        visit(counts, data);
        return true;
    }
    g_autoptr(tf_counts) one = new_zeros(counts->trace, 0, counts->mode);
    for (; one->process < counts->tables->processes->len; one->process++) {
        if (!counts->processes[one->process].logged)
            continue;
        zero(one);
        if (!count_insns(one, counts->recount, error))
            return false;
        visit(one, data);
    }
    return true;
}

void tf_counts_free(struct tf_counts *counts)
{
    if (!counts)
        return;
    tf_recount_free(counts->recount);
    g_free(counts->has_run);
    g_free(counts->insns);
    g_free(counts->taken);
    g_free(counts->followers);
    g_array_unref(counts->ran);
    g_free(counts->causes);
    g_free(counts->threads);
    g_free(counts->processes);
    g_free(counts);
}
