/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tally.h"

#include "common/pair_index.h"
#include "format.h"
#include "sums.h"

struct block_tally {
    struct tr_block_count count;
    uint64_t unleft; /* executions that no fall-through edge leaves */
    int64_t in, out; /* scratch, zero between calls: the chunk's executions less its edges */
};

struct tally {
    struct tr_tally shown; /* first, as callers know only this part */
    const struct tr_tables *tables;
    struct tr_array *blocks;     /* struct block_tally */
    struct tr_array *threads[2]; /* struct tr_totals: their own, and the kernel's for them */
    struct tr_array *marks;      /* uint64_t */
    struct tr_array *balances;   /* int64_t by process and mode: scratch, zero between calls */
    struct tr_totals totals;
    struct tr_array *fallthroughs, *kernel_counts;
    struct tr_pair_index fallthrough_numbers, kernel_count_numbers;
};

struct tr_tally *tr_tally_new(const struct tr_tables *tables)
{
    struct tally *tally = TR_NEW_ZEROED(struct tally, 1);
    tally->tables = tables;
    tally->blocks = TR_ARRAY_NEW_ZEROED(struct block_tally);
    tally->threads[0] = TR_ARRAY_NEW_ZEROED(struct tr_totals);
    tally->threads[1] = TR_ARRAY_NEW_ZEROED(struct tr_totals);
    tally->marks = TR_ARRAY_NEW_ZEROED(uint64_t);
    tally->balances = TR_ARRAY_NEW_ZEROED(int64_t);
    tally->fallthroughs = TR_ARRAY_NEW_ZEROED(struct tr_fallthrough);
    tally->kernel_counts = TR_ARRAY_NEW_ZEROED(struct tr_kernel_count);
    tr_pair_index_init(&tally->fallthrough_numbers);
    tr_pair_index_init(&tally->kernel_count_numbers);
    tally->shown =
        (struct tr_tally){ &tally->totals, tally->threads[0],   tally->threads[1],   tally->blocks,
                           tally->marks,   tally->fallthroughs, tally->kernel_counts };
    return &tally->shown;
}

void tr_tally_free(struct tr_tally *shown)
{
    struct tally *tally = (struct tally *)shown;
    if (!tally)
        return;
    tr_pair_index_clear(&tally->fallthrough_numbers);
    tr_array_free(tally->fallthroughs);
    tr_pair_index_clear(&tally->kernel_count_numbers);
    tr_array_free(tally->kernel_counts);
    tr_array_free(tally->balances);
    tr_array_free(tally->marks);
    tr_array_free(tally->threads[0]);
    tr_array_free(tally->threads[1]);
    tr_array_free(tally->blocks);
    tr_free(tally);
}

static struct block_tally *block_tally(const struct tally *tally, uint32_t block)
{
    return &TR_ARRAY_AT(tally->blocks, struct block_tally, block);
}

void tr_tally_follow_tables(struct tr_tally *shown)
{
    struct tally *tally = (struct tally *)shown;
    tr_array_resize(tally->blocks, tally->tables->blocks->len);
    tr_array_resize(tally->threads[0], tally->tables->threads->len);
    tr_array_resize(tally->threads[1], tally->tables->threads->len);
    tr_array_resize(tally->marks, tally->tables->marks->len);
    tr_array_resize(tally->balances, 2 * tally->tables->processes->len);
}

static void add_sums(struct tally *tally, const struct tr_sums *sums)
{
    for (uint32_t i = 0; i < sums->threads->len; i++) {
        const struct tr_thread_sum *sum = &TR_ARRAY_AT(sums->threads, struct tr_thread_sum, i);
        struct tr_array *threads = tally->threads[tr_lane_is_kernel(sum->thread)];
        tr_totals_add(&TR_ARRAY_AT(threads, struct tr_totals, tr_lane_thread(sum->thread)),
                      &sum->totals);
        tr_totals_add(&tally->totals, &sum->totals);
    }
    for (uint32_t i = 0; i < sums->blocks->len; i++) {
        const struct tr_block_sum *sum = &TR_ARRAY_AT(sums->blocks, struct tr_block_sum, i);
        block_tally(tally, sum->block)->count.executions += sum->executions;
        block_tally(tally, sum->block)->count.taken += sum->taken;
        block_tally(tally, sum->block)->unleft += sum->executions;
    }
    for (uint32_t i = 0; i < sums->edges->len; i++) {
        const struct tr_edge_sum *edge = &TR_ARRAY_AT(sums->edges, struct tr_edge_sum, i);
        struct tr_fallthrough *fallthrough =
            tr_array_row_of_pair(tally->fallthroughs, &tally->fallthrough_numbers,
                                 (struct tr_pair){ edge->from, edge->to });
        fallthrough->count += edge->count;
        block_tally(tally, edge->from)->unleft -= edge->count;
    }
    for (uint32_t i = 0; i < sums->marks->len; i++) {
        const struct tr_mark_sum *sum = &TR_ARRAY_AT(sums->marks, struct tr_mark_sum, i);
        TR_ARRAY_AT(tally->marks, uint64_t, sum->mark) += sum->count;
    }
    for (uint32_t i = 0; i < sums->kernel->len; i++) {
        const struct tr_kernel_count *sum = &TR_ARRAY_AT(sums->kernel, struct tr_kernel_count, i);
        struct tr_kernel_count *count =
            tr_array_row_of_pair(tally->kernel_counts, &tally->kernel_count_numbers,
                                 (struct tr_pair){ sum->thread, sum->cause });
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

static bool may_run(const struct tally *tally, uint32_t process, uint32_t block)
{
    uint32_t only = tr_block_at(tally->tables, block)->process;
    return process < tally->tables->processes->len && (only == TR_NONE || only == process);
}

static const char *check_blocks(const struct tally *tally, const struct tr_array *blocks,
                                uint64_t *steps)
{
    for (uint32_t i = 0; i < blocks->len; i++) {
        const struct tr_block_sum *sum = &TR_ARRAY_AT(blocks, struct tr_block_sum, i);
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

static const char *check_marks(const struct tally *tally, const struct tr_array *marks,
                               uint64_t *steps)
{
    for (uint32_t i = 0; i < marks->len; i++) {
        const struct tr_mark_sum *sum = &TR_ARRAY_AT(marks, struct tr_mark_sum, i);
        if (sum->mark >= tally->marks->len)
            return "the sums name an undefined mark";
        if (!spend_steps(steps, sum->count, 1))
            return too_few_steps;
    }
    return NULL;
}

static const char *check_kernel(const struct tally *tally, const struct tr_array *counts,
                                uint64_t *steps)
{
    if (tally->kernel_counts->len + counts->len > TR_MAX_KERNEL_COUNTS)
        return "more threads' system calls than the format's limit";
    for (uint32_t i = 0; i < counts->len; i++) {
        const struct tr_kernel_count *sum = &TR_ARRAY_AT(counts, struct tr_kernel_count, i);
        if (sum->thread >= tally->tables->threads->len || sum->cause >= tally->tables->causes->len)
            return "the sums of kernel work name an undefined thread or cause";
        if (!spend_steps(steps, MAX(sum->ninsns, sum->ncalls * TR_KERNEL_STEP_MAX_NINSNS),
                         TR_KERNEL_STEP_MAX_NINSNS))
            return too_few_steps;
    }
    return NULL;
}

/* Each amount is bounded by the chunk's steps before it is added, so nothing here can wrap. */
static const char *check_threads(const struct tally *tally, const struct tr_array *threads,
                                 uint64_t *steps)
{
    struct tr_totals all = tally->totals;
    for (uint32_t i = 0; i < threads->len; i++) {
        const struct tr_thread_sum *sum = &TR_ARRAY_AT(threads, struct tr_thread_sum, i);
        if (tr_lane_thread(sum->thread) >= tally->tables->threads->len)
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

static int64_t *thread_balance(const struct tally *tally, const struct tr_thread_sum *sum)
{
    uint32_t process = tr_lane_process(tally->tables, sum->thread);
    return &TR_ARRAY_AT(tally->balances, int64_t, 2 * process + tr_lane_is_kernel(sum->thread));
}

static int64_t *block_balance(const struct tally *tally, const struct tr_block_sum *sum)
{
    bool is_kernel = tr_block_at(tally->tables, sum->block)->is_kernel;
    return &TR_ARRAY_AT(tally->balances, int64_t, 2 * sum->process + is_kernel);
}

static bool settle(int64_t *balance)
{
    bool even = *balance == 0;
    *balance = 0;
    return even;
}

/* In each process and mode, the threads must have logged just what the blocks add up to. */
static bool processes_balance(struct tally *tally, const struct tr_sums *sums)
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

static const char *check_edges(const struct tally *tally, const struct tr_array *edges)
{
    if (tally->fallthroughs->len + edges->len > TR_MAX_FALLTHROUGHS)
        return "more joins than the format's limit";
    for (uint32_t i = 0; i < edges->len; i++) {
        const struct tr_edge_sum *edge = &TR_ARRAY_AT(edges, struct tr_edge_sum, i);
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
static void weigh_edges(struct tally *tally, const struct tr_sums *sums, int64_t sign)
{
    for (uint32_t i = 0; i < sums->blocks->len; i++) {
        const struct tr_block_sum *sum = &TR_ARRAY_AT(sums->blocks, struct tr_block_sum, i);
        block_tally(tally, sum->block)->in += sign * sum->executions;
        block_tally(tally, sum->block)->out += sign * sum->executions;
    }
    for (uint32_t i = 0; i < sums->edges->len; i++) {
        const struct tr_edge_sum *edge = &TR_ARRAY_AT(sums->edges, struct tr_edge_sum, i);
        block_tally(tally, edge->to)->in -= sign * edge->count;
        block_tally(tally, edge->from)->out -= sign * edge->count;
    }
}

/* An edge's `to` ran in this chunk. Its `from` may have run in any chunk so far. */
static bool edges_fit(struct tally *tally, const struct tr_sums *sums)
{
    bool fit = true;
    weigh_edges(tally, sums, 1);
    for (uint32_t i = 0; i < sums->edges->len; i++) {
        const struct tr_edge_sum *edge = &TR_ARRAY_AT(sums->edges, struct tr_edge_sum, i);
        const struct block_tally *from = block_tally(tally, edge->from);
        fit &= block_tally(tally, edge->to)->in >= 0 &&
               (from->out >= 0 || (uint64_t)-from->out <= from->unleft);
    }
    weigh_edges(tally, sums, -1);
    return fit;
}

static const char *check_sums(struct tally *tally, const struct tr_sums *sums)
{
    uint64_t steps = sums->nsteps;
    if (sums->first_instruction != tally->totals.logged + tally->totals.unlogged)
        return "a chunk does not start where the last one ended";
    if (sums->first_thread != TR_NONE &&
        tr_lane_thread(sums->first_thread) >= tally->tables->threads->len)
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

const char *tr_tally_accept(struct tr_tally *shown, const struct tr_sums *sums)
{
    struct tally *tally = (struct tally *)shown;
    tr_tally_follow_tables(shown);
    const char *cause = check_sums(tally, sums);
    if (!cause)
        add_sums(tally, sums);
    return cause;
}
