/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tally.h"

#include <stdlib.h>

#include "counter.h"
#include "fallthroughs.h"
#include "format.h"
#include "rows.h"

struct block_tally {
    struct tr_block_summary summary;
    struct tr_block_count count;
    uint64_t fallthroughs_out;
};

struct tr_tally {
    const struct tr_tables *tables;
    GArray *blocks;   /* struct block_tally */
    GArray *threads;  /* struct tr_totals */
    GArray *marks;    /* uint64_t */
    GArray *balances; /* int64_t for each process: scratch, all zero between calls */
    struct tr_totals totals;
    struct tr_pairs fallthroughs;
    struct tr_counter *counter; /* made by the first tr_tally_add() */
};

struct tr_tally *tr_tally_new(const struct tr_tables *tables)
{
    struct tr_tally *tally = g_new0(struct tr_tally, 1);
    tally->tables = tables;
    tally->blocks = g_array_new(FALSE, FALSE, sizeof(struct block_tally));
    tally->threads = g_array_new(FALSE, TRUE, sizeof(struct tr_totals));
    tally->marks = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    tally->balances = g_array_new(FALSE, TRUE, sizeof(int64_t));
    tr_pairs_init(&tally->fallthroughs, sizeof(struct tr_fallthrough));
    return tally;
}

void tr_tally_free(struct tr_tally *tally)
{
    if (!tally)
        return;
    tr_counter_free(tally->counter);
    tr_pairs_clear(&tally->fallthroughs);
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
    for (uint32_t i = tally->blocks->len; i < tally->tables->blocks->len; i++) {
        struct block_tally block = { .summary = tr_block_summary(tally->tables, i) };
        g_array_append_val(tally->blocks, block);
    }
    g_array_set_size(tally->threads, tally->tables->threads->len);
    g_array_set_size(tally->marks, tally->tables->marks->len);
    g_array_set_size(tally->balances, tally->tables->processes->len);
}

static void add_totals(struct tr_totals *to, const struct tr_totals *more)
{
    to->logged += more->logged;
    to->unlogged += more->unlogged;
    to->rep_iterations += more->rep_iterations;
}

static void add_sums(struct tr_tally *tally, const struct tr_sums *sums)
{
    for (uint32_t i = 0; i < sums->threads->len; i++) {
        const struct tr_thread_sum *sum = &g_array_index(sums->threads, struct tr_thread_sum, i);
        add_totals(&g_array_index(tally->threads, struct tr_totals, sum->thread), &sum->totals);
        add_totals(&tally->totals, &sum->totals);
    }
    for (uint32_t i = 0; i < sums->blocks->len; i++) {
        const struct tr_block_sum *sum = &g_array_index(sums->blocks, struct tr_block_sum, i);
        block_tally(tally, sum->block)->count.executions += sum->executions;
        block_tally(tally, sum->block)->count.taken += sum->taken;
    }
    for (uint32_t i = 0; i < sums->fallthroughs->len; i++) {
        struct tr_fallthrough edge = g_array_index(sums->fallthroughs, struct tr_fallthrough, i);
        block_tally(tally, edge.from)->fallthroughs_out += edge.count;
        tr_fallthroughs_add(&tally->fallthroughs, edge);
    }
    for (uint32_t i = 0; i < sums->marks->len; i++) {
        const struct tr_mark_sum *sum = &g_array_index(sums->marks, struct tr_mark_sum, i);
        g_array_index(tally->marks, uint64_t, sum->mark) += sum->count;
    }
}

void tr_tally_add(struct tr_tally *tally, const tr_step *steps, size_t nsteps)
{
    if (!tally->counter)
        tally->counter = tr_counter_new(tally->tables);
    follow_tables(tally);
    for (size_t done = 0; done < nsteps;) {
        done += tr_counter_add(tally->counter, steps + done, nsteps - done, UINT64_MAX);
        if (tr_counter_error(tally->counter))
            g_error("tr_tally_add: %s", tr_counter_error(tally->counter));
        add_sums(tally, tr_counter_close_chunk(tally->counter));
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

static const char *check_blocks(const struct tr_tally *tally, const GArray *blocks, uint64_t *steps)
{
    for (uint32_t i = 0; i < blocks->len; i++) {
        const struct tr_block_sum *sum = &g_array_index(blocks, struct tr_block_sum, i);
        if (sum->block >= tally->blocks->len)
            return "the sums name an undefined run";
        if (sum->taken && !block_tally(tally, sum->block)->summary.branches)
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

/* Each amount is bounded by the chunk's steps before it is added, so nothing here can wrap. */
static const char *check_threads(const struct tr_tally *tally, const GArray *threads,
                                 uint64_t *steps)
{
    struct tr_totals all = tally->totals;
    for (uint32_t i = 0; i < threads->len; i++) {
        const struct tr_thread_sum *sum = &g_array_index(threads, struct tr_thread_sum, i);
        if (sum->thread >= tally->threads->len)
            return "the sums name an undefined thread";
        if (sum->totals.logged > TR_MAX_CHUNK_STEPS * TR_BLOCK_MAX_LENGTH ||
            !spend_steps(steps, sum->totals.unlogged, TR_STEP_MAX_OPERAND) ||
            !spend_steps(steps, sum->totals.rep_iterations, TR_STEP_MAX_OPERAND))
            return too_few_steps;
        add_totals(&all, &sum->totals);
    }
    if (all.logged + all.unlogged > TR_MAX_TOTAL || all.rep_iterations > TR_MAX_TOTAL)
        return "more instructions than the format's limit";
    return NULL;
}

static int64_t *thread_balance(const struct tr_tally *tally, const struct tr_thread_sum *sum)
{
    uint32_t process = tr_thread_at(tally->tables, sum->thread)->process;
    return &g_array_index(tally->balances, int64_t, process);
}

static int64_t *block_balance(const struct tr_tally *tally, const struct tr_block_sum *sum)
{
    return &g_array_index(tally->balances, int64_t,
                          block_tally(tally, sum->block)->summary.process);
}

static bool settle(int64_t *balance)
{
    bool even = *balance == 0;
    *balance = 0;
    return even;
}

/* In each process, the threads must have logged just what the blocks add up to. */
static bool processes_balance(struct tr_tally *tally, const struct tr_sums *sums)
{
    const struct tr_thread_sum *threads = (const void *)sums->threads->data;
    const struct tr_block_sum *blocks = (const void *)sums->blocks->data;
    bool even = true;
    for (uint32_t i = 0; i < sums->threads->len; i++)
        *thread_balance(tally, &threads[i]) += (int64_t)threads[i].totals.logged;
    for (uint32_t i = 0; i < sums->blocks->len; i++)
        *block_balance(tally, &blocks[i]) -=
            (int64_t)blocks[i].executions * block_tally(tally, blocks[i].block)->summary.length;
    for (uint32_t i = 0; i < sums->threads->len; i++)
        even &= settle(thread_balance(tally, &threads[i]));
    for (uint32_t i = 0; i < sums->blocks->len; i++)
        even &= settle(block_balance(tally, &blocks[i]));
    return even;
}

static int compare_block(const void *key, const void *row)
{
    uint32_t a = *(const uint32_t *)key, b = ((const struct tr_block_sum *)row)->block;
    return (a > b) - (a < b);
}

static struct tr_block_sum *find_block(const GArray *blocks, uint32_t block)
{
    if (!blocks->len)
        return NULL;
    return bsearch(&block, blocks->data, blocks->len, sizeof(struct tr_block_sum), compare_block);
}

/* An edge's `to` ran in this chunk. Its `from` may have run in any chunk so far. */
static const char *check_fallthroughs(const struct tr_tally *tally, const struct tr_sums *sums)
{
    g_autoptr(GArray) unentered = g_array_copy(sums->blocks);
    const struct tr_fallthrough *edges = (const void *)sums->fallthroughs->data;
    uint64_t unclaimed = 0;
    if (tally->fallthroughs.rows->len + sums->fallthroughs->len > TR_MAX_FALLTHROUGHS)
        return "more joins than the format's limit";
    for (uint32_t i = 0; i < sums->fallthroughs->len; i++) {
        if (MAX(edges[i].from, edges[i].to) >= tally->blocks->len)
            return "a join names an undefined run";
        const struct block_tally *from = block_tally(tally, edges[i].from);
        if (!from->summary.open ||
            from->summary.process != block_tally(tally, edges[i].to)->summary.process)
            return "a join links runs that cannot join";
        if (i == 0 || edges[i].from != edges[i - 1].from) {
            const struct tr_block_sum *now = find_block(sums->blocks, edges[i].from);
            unclaimed =
                from->count.executions - from->fallthroughs_out + (now ? now->executions : 0);
        }
        struct tr_block_sum *to = find_block(unentered, edges[i].to);
        if (!to || edges[i].count > MIN(unclaimed, to->executions))
            return "runs join more often than they ran";
        unclaimed -= edges[i].count;
        to->executions -= edges[i].count;
    }
    return NULL;
}

static const char *check_sums(struct tr_tally *tally, const struct tr_sums *sums)
{
    uint64_t steps = sums->nsteps;
    if (sums->first_instruction != tally->totals.logged + tally->totals.unlogged)
        return "a chunk does not start where the last one ended";
    if (sums->first_thread != TR_NONE && sums->first_thread >= tally->threads->len)
        return "the sums name an undefined thread";
    const char *cause = check_blocks(tally, sums->blocks, &steps);
    if (!cause)
        cause = check_marks(tally, sums->marks, &steps);
    if (!cause)
        cause = check_threads(tally, sums->threads, &steps);
    if (!cause && !processes_balance(tally, sums))
        cause = "the threads' totals disagree with the runs' counts";
    return cause ? cause : check_fallthroughs(tally, sums);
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

struct tr_totals tr_tally_thread(const struct tr_tally *tally, uint32_t thread)
{
    if (thread >= tally->threads->len)
        return (struct tr_totals){ 0 };
    return g_array_index(tally->threads, struct tr_totals, thread);
}

struct tr_totals tr_tally_totals(const struct tr_tally *tally)
{
    return tally->totals;
}

GArray *tr_tally_fallthroughs(const struct tr_tally *tally)
{
    GArray *list = g_array_sized_new(FALSE, FALSE, sizeof(struct tr_fallthrough),
                                     tally->fallthroughs.rows->len);
    tr_pairs_sorted(&tally->fallthroughs, list);
    return list;
}
