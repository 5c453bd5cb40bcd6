/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tally.h"

#include "common/pairs.h"
#include "format.h"
#include "sums.h"

struct block_tally {
    struct tr_block_count count;
    uint64_t unleft; /* executions that no fall-through edge leaves */
    int64_t in, out; /* scratch, zero between calls: the chunk's executions less its edges */
};

struct tr_tally {
    const struct tr_tables *tables;
    GArray *blocks;   /* struct block_tally */
    GArray *threads;  /* struct tr_totals, by tr_lane_index() */
    GArray *marks;    /* uint64_t */
    GArray *balances; /* int64_t for each process and mode: scratch, all zero between calls */
    struct tr_totals totals;
    struct tr_pairs fallthroughs, kernel_counts;
};

struct tr_tally *tr_tally_new(const struct tr_tables *tables)
{
    struct tr_tally *tally = g_new0(struct tr_tally, 1);
    tally->tables = tables;
    tally->blocks = g_array_new(FALSE, TRUE, sizeof(struct block_tally));
    tally->threads = g_array_new(FALSE, TRUE, sizeof(struct tr_totals));
    tally->marks = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    tally->balances = g_array_new(FALSE, TRUE, sizeof(int64_t));
    tr_pairs_init(&tally->fallthroughs, sizeof(struct tr_fallthrough));
    tr_pairs_init(&tally->kernel_counts, sizeof(struct tr_kernel_count));
    return tally;
}

void tr_tally_free(struct tr_tally *tally)
{
    if (!tally)
        return;
    tr_pairs_clear(&tally->fallthroughs);
    tr_pairs_clear(&tally->kernel_counts);
    g_array_unref(tally->balances);
    g_array_unref(tally->marks);
    g_array_unref(tally->threads);
    g_array_unref(tally->blocks);
    g_free(tally);
}

static struct block_tally *block_tally(const struct tr_tally *tally, uint32_t block)
{
    return &g_array_index(tally->blocks, struct block_tally, block);
}

static void follow_tables(struct tr_tally *tally)
{
    g_array_set_size(tally->blocks, tally->tables->blocks->len);
    g_array_set_size(tally->threads, 2 * tally->tables->threads->len);
    g_array_set_size(tally->marks, tally->tables->marks->len);
    g_array_set_size(tally->balances, 2 * tally->tables->processes->len);
}

static void add_sums(struct tr_tally *tally, const struct tr_sums *sums)
{
    for (uint32_t i = 0; i < sums->threads->len; i++) {
        const struct tr_thread_sum *sum = &g_array_index(sums->threads, struct tr_thread_sum, i);
        tr_totals_add(&g_array_index(tally->threads, struct tr_totals, tr_lane_index(sum->thread)), &sum->totals);
        tr_totals_add(&tally->totals, &sum->totals);
    }
    for (uint32_t i = 0; i < sums->blocks->len; i++) {
        const struct tr_block_sum *sum = &g_array_index(sums->blocks, struct tr_block_sum, i);
        block_tally(tally, sum->block)->count.executions += sum->executions;
        block_tally(tally, sum->block)->count.taken += sum->taken;
        block_tally(tally, sum->block)->unleft += sum->executions;
    }
    for (uint32_t i = 0; i < sums->edges->len; i++) {
        const struct tr_edge_sum *edge = &g_array_index(sums->edges, struct tr_edge_sum, i);
        uint32_t number = tr_pairs_number(&tally->fallthroughs, edge->from, edge->to);
        tr_pairs_row(&tally->fallthroughs, struct tr_fallthrough, number)->count += edge->count;
        block_tally(tally, edge->from)->unleft -= edge->count;
    }
    for (uint32_t i = 0; i < sums->marks->len; i++) {
        const struct tr_mark_sum *sum = &g_array_index(sums->marks, struct tr_mark_sum, i);
        g_array_index(tally->marks, uint64_t, sum->mark) += sum->count;
    }
    for (uint32_t i = 0; i < sums->kernel->len; i++) {
        const struct tr_kernel_count *sum = &g_array_index(sums->kernel, struct tr_kernel_count, i);
        uint32_t number = tr_pairs_number(&tally->kernel_counts, sum->thread, sum->cause);
        struct tr_kernel_count *count =
            tr_pairs_row(&tally->kernel_counts, struct tr_kernel_count, number);
        count->ncalls += sum->ncalls;
        count->ninsns += sum->ninsns;
    }
}

/* Takes from `*steps` the fewest steps that can carry `amount`. */
static bool spend_steps(uint64_t *steps, uint64_t amount, uint64_t per_step)
{
    uint64_t needed = amount / per_step + (amount % per_step != 0);
    if (needed > *steps)
        return false;
    *steps -= needed;
    return true;
}

static const char too_few_steps[] = "a chunk's sums need more steps than it has";

static bool may_run(const struct tr_tally *tally, uint32_t process, uint32_t block)
{
    uint32_t only = tr_block_at(tally->tables, block)->process;
    return process < tally->tables->processes->len && (only == TR_NONE || only == process);
}

static const char *check_blocks(const struct tr_tally *tally, const GArray *blocks, uint64_t *steps)
{
    for (uint32_t i = 0; i < blocks->len; i++) {
        const struct tr_block_sum *sum = &g_array_index(blocks, struct tr_block_sum, i);
        if (sum->block >= tally->blocks->len)
            return "the sums name an undefined run";
        if (!may_run(tally, sum->process, sum->block))
            return "the sums put a run in the wrong address space";
        if (sum->taken && !tr_block_at(tally->tables, sum->block)->branches)
            return "a run that ends in no branch is taken";
        if (!spend_steps(steps, sum->executions, 1))
            return too_few_steps;
    }
    return NULL;
}

static const char *check_marks(const struct tr_tally *tally, const GArray *marks, uint64_t *steps)
{
    for (uint32_t i = 0; i < marks->len; i++) {
        const struct tr_mark_sum *sum = &g_array_index(marks, struct tr_mark_sum, i);
        if (sum->mark >= tally->marks->len)
            return "the sums name an undefined mark";
        if (!spend_steps(steps, sum->count, 1))
            return too_few_steps;
    }
    return NULL;
}

static const char *check_kernel(const struct tr_tally *tally, const GArray *counts, uint64_t *steps)
{
    if (tally->kernel_counts.rows->len + counts->len > TR_MAX_KERNEL_COUNTS)
        return "more threads' system calls than the format's limit";
    for (uint32_t i = 0; i < counts->len; i++) {
        const struct tr_kernel_count *sum = &g_array_index(counts, struct tr_kernel_count, i);
        if (sum->thread >= tally->tables->threads->len || sum->cause >= tally->tables->causes->len)
            return "the sums of kernel work name an undefined thread or cause";
        if (!spend_steps(steps, MAX(sum->ninsns, sum->ncalls * TR_KERNEL_STEP_MAX_NINSNS),
                         TR_KERNEL_STEP_MAX_NINSNS))
            return too_few_steps;
    }
    return NULL;
}

/* Each amount is bounded by the chunk's steps before it is added, so nothing here can wrap. */
static const char *check_threads(const struct tr_tally *tally, const GArray *threads,
                                 uint64_t *steps)
{
    struct tr_totals all = tally->totals;
    for (uint32_t i = 0; i < threads->len; i++) {
        const struct tr_thread_sum *sum = &g_array_index(threads, struct tr_thread_sum, i);
        if (tr_lane_index(sum->thread) >= tally->threads->len)
            return "the sums name an undefined thread";
        if (sum->totals.logged > TR_MAX_CHUNK_STEPS * TR_BLOCK_MAX_LENGTH ||
            !spend_steps(steps, sum->totals.unlogged, TR_STEP_MAX_OPERAND) ||
            !spend_steps(steps, sum->totals.rep_iterations, TR_STEP_MAX_OPERAND))
            return too_few_steps;
        tr_totals_add(&all, &sum->totals);
    }
    if (all.logged + all.unlogged > TR_MAX_TOTAL || all.rep_iterations > TR_MAX_TOTAL)
        return "more instructions than the format's limit";
    return NULL;
}

static int64_t *thread_balance(const struct tr_tally *tally, const struct tr_thread_sum *sum)
{
    uint32_t process = tr_lane_process(tally->tables, sum->thread);
    return &g_array_index(tally->balances, int64_t, 2 * process + tr_lane_is_kernel(sum->thread));
}

static int64_t *block_balance(const struct tr_tally *tally, const struct tr_block_sum *sum)
{
    bool is_kernel = tr_block_at(tally->tables, sum->block)->is_kernel;
    return &g_array_index(tally->balances, int64_t, 2 * sum->process + is_kernel);
}

static bool settle(int64_t *balance)
{
    bool even = *balance == 0;
    *balance = 0;
    return even;
}

/* In each process and mode, the threads must have logged just what the blocks add up to. */
static bool processes_balance(struct tr_tally *tally, const struct tr_sums *sums)
{
    const struct tr_thread_sum *threads = (const void *)sums->threads->data;
    const struct tr_block_sum *blocks = (const void *)sums->blocks->data;
    bool even = true;
    for (uint32_t i = 0; i < sums->threads->len; i++)
        *thread_balance(tally, &threads[i]) += (int64_t)threads[i].totals.logged;
    for (uint32_t i = 0; i < sums->blocks->len; i++)
        *block_balance(tally, &blocks[i]) -=
            (int64_t)blocks[i].executions * tr_block_at(tally->tables, blocks[i].block)->length;
    for (uint32_t i = 0; i < sums->threads->len; i++)
        even &= settle(thread_balance(tally, &threads[i]));
    for (uint32_t i = 0; i < sums->blocks->len; i++)
        even &= settle(block_balance(tally, &blocks[i]));
    return even;
}

static const char *check_edges(const struct tr_tally *tally, const GArray *edges)
{
    if (tally->fallthroughs.rows->len + edges->len > TR_MAX_FALLTHROUGHS)
        return "more joins than the format's limit";
    for (uint32_t i = 0; i < edges->len; i++) {
        const struct tr_edge_sum *edge = &g_array_index(edges, struct tr_edge_sum, i);
        if (MAX(edge->from, edge->to) >= tally->blocks->len)
            return "a join names an undefined run";
        const struct tr_block *from = tr_block_at(tally->tables, edge->from);
        if (!from->is_open || from->is_kernel != tr_block_at(tally->tables, edge->to)->is_kernel ||
            !may_run(tally, edge->process, edge->from) || !may_run(tally, edge->process, edge->to))
            return "a join links runs that cannot join";
    }
    return NULL;
}

/* Adds the chunk to the blocks' scratch, or takes it out again. */
static void weigh_edges(struct tr_tally *tally, const struct tr_sums *sums, int64_t sign)
{
    for (uint32_t i = 0; i < sums->blocks->len; i++) {
        const struct tr_block_sum *sum = &g_array_index(sums->blocks, struct tr_block_sum, i);
        block_tally(tally, sum->block)->in += sign * sum->executions;
        block_tally(tally, sum->block)->out += sign * sum->executions;
    }
    for (uint32_t i = 0; i < sums->edges->len; i++) {
        const struct tr_edge_sum *edge = &g_array_index(sums->edges, struct tr_edge_sum, i);
        block_tally(tally, edge->to)->in -= sign * edge->count;
        block_tally(tally, edge->from)->out -= sign * edge->count;
    }
}

/* An edge's `to` ran in this chunk. Its `from` may have run in any chunk so far. */
static bool edges_fit(struct tr_tally *tally, const struct tr_sums *sums)
{
    bool fit = true;
    weigh_edges(tally, sums, 1);
    for (uint32_t i = 0; i < sums->edges->len; i++) {
        const struct tr_edge_sum *edge = &g_array_index(sums->edges, struct tr_edge_sum, i);
        const struct block_tally *from = block_tally(tally, edge->from);
        fit &= block_tally(tally, edge->to)->in >= 0 &&
               (from->out >= 0 || (uint64_t)-from->out <= from->unleft);
    }
    weigh_edges(tally, sums, -1);
    return fit;
}

static const char *check_sums(struct tr_tally *tally, const struct tr_sums *sums)
{
    uint64_t steps = sums->nsteps;
    if (sums->first_instruction != tally->totals.logged + tally->totals.unlogged)
        return "a chunk does not start where the last one ended";
    if (sums->first_thread != TR_NONE && tr_lane_index(sums->first_thread) >= tally->threads->len)
        return "the sums name an undefined thread";
    const char *cause = check_blocks(tally, sums->blocks, &steps);
    if (!cause)
        cause = check_marks(tally, sums->marks, &steps);
    if (!cause)
        cause = check_threads(tally, sums->threads, &steps);
    if (!cause)
        cause = check_kernel(tally, sums->kernel, &steps);
    if (!cause && !processes_balance(tally, sums))
        cause = "the threads' totals disagree with the runs' counts";
    if (!cause)
        cause = check_edges(tally, sums->edges);
    return cause || edges_fit(tally, sums) ? cause : "runs join more often than they ran";
}

const char *tr_tally_accept(struct tr_tally *tally, const struct tr_sums *sums)
{
    follow_tables(tally);
    const char *cause = check_sums(tally, sums);
    if (!cause)
        add_sums(tally, sums);
    return cause;
}

struct tr_block_count tr_tally_block(const struct tr_tally *tally, uint32_t block)
{
    return block < tally->blocks->len ? block_tally(tally, block)->count
                                      : (struct tr_block_count){ 0 };
}

uint64_t tr_tally_mark(const struct tr_tally *tally, uint32_t mark)
{
    return mark < tally->marks->len ? g_array_index(tally->marks, uint64_t, mark) : 0;
}

struct tr_totals tr_tally_thread(const struct tr_tally *tally, uint32_t lane)
{
    if (tr_lane_index(lane) >= tally->threads->len)
        return (struct tr_totals){ 0 };
    return g_array_index(tally->threads, struct tr_totals, tr_lane_index(lane));
}

struct tr_totals tr_tally_in_mode(const struct tr_tally *tally, uint32_t thread, enum tr_mode mode)
{
    struct tr_totals totals =
        tr_tally_thread(tally, mode == TR_MODE_KERNEL ? thread + TR_KERNEL_LANE : thread);
    struct tr_totals kernel = tr_tally_thread(tally, thread + TR_KERNEL_LANE);
    if (mode == TR_MODE_BOTH)
        tr_totals_add(&totals, &kernel);
    return totals;
}

struct tr_totals tr_tally_totals(const struct tr_tally *tally)
{
    return tally->totals;
}

const GArray *tr_tally_fallthroughs(const struct tr_tally *tally)
{
    return tally->fallthroughs.rows;
}

const GArray *tr_tally_kernel_counts(const struct tr_tally *tally)
{
    return tally->kernel_counts.rows;
}
