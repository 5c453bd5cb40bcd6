/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tally.h"

#include <stdlib.h>

#include "counter.h"
#include "fallthroughs.h"
#include "format.h"
#include "rows.h"

struct run_tally {
    struct tr_run_shape shape;
    struct tr_run_count count;
    uint64_t joins_out;
};

struct tr_tally {
    const struct tr_tables *tables;
    GArray *runs;     /* struct run_tally */
    GArray *threads;  /* struct tr_totals */
    GArray *marks;    /* uint64_t */
    GArray *balances; /* int64_t for each space: scratch, all zero between calls */
    struct tr_totals totals;
    struct tr_joins joins;
    struct tr_counter *counter; /* made by the first tr_tally_add() */
};

struct tr_tally *tr_tally_new(const struct tr_tables *tables)
{
    struct tr_tally *tally = g_new0(struct tr_tally, 1);
    tally->tables = tables;
    tally->runs = g_array_new(FALSE, FALSE, sizeof(struct run_tally));
    tally->threads = g_array_new(FALSE, TRUE, sizeof(struct tr_totals));
    tally->marks = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    tally->balances = g_array_new(FALSE, TRUE, sizeof(int64_t));
    tr_joins_init(&tally->joins);
    return tally;
}

void tr_tally_free(struct tr_tally *tally)
{
    if (!tally)
        return;
    tr_counter_free(tally->counter);
    tr_joins_clear(&tally->joins);
    g_array_unref(tally->balances);
    g_array_unref(tally->marks);
    g_array_unref(tally->threads);
    g_array_unref(tally->runs);
    g_free(tally);
}

static struct run_tally *run_tally(const struct tr_tally *tally, uint32_t run)
{
    return &g_array_index(tally->runs, struct run_tally, run);
}

static void follow_tables(struct tr_tally *tally)
{
    while (tally->runs->len < tally->tables->runs->len) {
        struct run_tally run = { .shape = tr_run_shape(tally->tables, tally->runs->len) };
        g_array_append_val(tally->runs, run);
    }
    g_array_set_size(tally->threads, tally->tables->threads->len);
    g_array_set_size(tally->marks, tally->tables->marks->len);
    g_array_set_size(tally->balances, tally->tables->spaces->len);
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
    for (uint32_t i = 0; i < sums->runs->len; i++) {
        const struct tr_run_sum *sum = &g_array_index(sums->runs, struct tr_run_sum, i);
        run_tally(tally, sum->run)->count.executions += sum->executions;
        run_tally(tally, sum->run)->count.taken += sum->taken;
    }
    for (uint32_t i = 0; i < sums->joins->len; i++) {
        struct tr_join join = g_array_index(sums->joins, struct tr_join, i);
        run_tally(tally, join.from)->joins_out += join.count;
        tr_joins_add(&tally->joins, join);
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

static const char *check_runs(const struct tr_tally *tally, const GArray *runs, uint64_t *steps)
{
    for (uint32_t i = 0; i < runs->len; i++) {
        const struct tr_run_sum *sum = &g_array_index(runs, struct tr_run_sum, i);
        if (sum->run >= tally->runs->len)
            return "the sums name an undefined run";
        if (sum->taken && !run_tally(tally, sum->run)->shape.branches)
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
        if (sum->totals.logged > TR_MAX_CHUNK_STEPS * TR_RUN_MAX_LENGTH ||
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
    uint32_t space = tr_thread_at(tally->tables, sum->thread)->space;
    return &g_array_index(tally->balances, int64_t, space);
}

static int64_t *run_balance(const struct tr_tally *tally, const struct tr_run_sum *sum)
{
    return &g_array_index(tally->balances, int64_t, run_tally(tally, sum->run)->shape.space);
}

static bool settle(int64_t *balance)
{
    bool even = *balance == 0;
    *balance = 0;
    return even;
}

/* In each space, the threads must have logged just what the runs come to. */
static bool spaces_balance(struct tr_tally *tally, const struct tr_sums *sums)
{
    const struct tr_thread_sum *threads = (const void *)sums->threads->data;
    const struct tr_run_sum *runs = (const void *)sums->runs->data;
    bool even = true;
    for (uint32_t i = 0; i < sums->threads->len; i++)
        *thread_balance(tally, &threads[i]) += (int64_t)threads[i].totals.logged;
    for (uint32_t i = 0; i < sums->runs->len; i++)
        *run_balance(tally, &runs[i]) -=
            (int64_t)runs[i].executions * run_tally(tally, runs[i].run)->shape.length;
    for (uint32_t i = 0; i < sums->threads->len; i++)
        even &= settle(thread_balance(tally, &threads[i]));
    for (uint32_t i = 0; i < sums->runs->len; i++)
        even &= settle(run_balance(tally, &runs[i]));
    return even;
}

static int compare_run(const void *key, const void *row)
{
    uint32_t a = *(const uint32_t *)key, b = ((const struct tr_run_sum *)row)->run;
    return (a > b) - (a < b);
}

static struct tr_run_sum *find_run(const GArray *runs, uint32_t run)
{
    if (!runs->len)
        return NULL;
    return bsearch(&run, runs->data, runs->len, sizeof(struct tr_run_sum), compare_run);
}

/* A join's `to` ran in this chunk. Its `from` may have run in any chunk so far. */
static const char *check_joins(const struct tr_tally *tally, const struct tr_sums *sums)
{
    g_autoptr(GArray) unjoined = g_array_copy(sums->runs);
    const struct tr_join *joins = (const void *)sums->joins->data;
    uint64_t exits = 0;
    if (tally->joins.njoins + sums->joins->len > TR_MAX_JOINS)
        return "more joins than the format's limit";
    for (uint32_t i = 0; i < sums->joins->len; i++) {
        if (MAX(joins[i].from, joins[i].to) >= tally->runs->len)
            return "a join names an undefined run";
        const struct run_tally *from = run_tally(tally, joins[i].from);
        if (!from->shape.open || from->shape.space != run_tally(tally, joins[i].to)->shape.space)
            return "a join links runs that cannot join";
        if (i == 0 || joins[i].from != joins[i - 1].from) {
            const struct tr_run_sum *now = find_run(sums->runs, joins[i].from);
            exits = from->count.executions - from->joins_out + (now ? now->executions : 0);
        }
        struct tr_run_sum *to = find_run(unjoined, joins[i].to);
        if (!to || joins[i].count > MIN(exits, to->executions))
            return "runs join more often than they ran";
        exits -= joins[i].count;
        to->executions -= joins[i].count;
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
    const char *cause = check_runs(tally, sums->runs, &steps);
    if (!cause)
        cause = check_marks(tally, sums->marks, &steps);
    if (!cause)
        cause = check_threads(tally, sums->threads, &steps);
    if (!cause && !spaces_balance(tally, sums))
        cause = "the threads' totals disagree with the runs' counts";
    return cause ? cause : check_joins(tally, sums);
}

const char *tr_tally_accept(struct tr_tally *tally, const struct tr_sums *sums)
{
    follow_tables(tally);
    const char *cause = check_sums(tally, sums);
    if (!cause)
        add_sums(tally, sums);
    return cause;
}

struct tr_run_count tr_tally_run(const struct tr_tally *tally, uint32_t run)
{
    return run < tally->runs->len ? run_tally(tally, run)->count : (struct tr_run_count){ 0 };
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

GArray *tr_tally_joins(const struct tr_tally *tally)
{
    GArray *list = g_array_sized_new(FALSE, FALSE, sizeof(struct tr_join), tally->joins.njoins);
    tr_joins_list(&tally->joins, list);
    return list;
}
