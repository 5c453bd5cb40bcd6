/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums steps one at a time, by the rules of docs/trace-format.md, with no paths or chunks. */
#include "common/pairs.h"
#include "expect.h"
#include "libtrace/include/model.h"

#define MAX_PROCESSES 2
#define ALL MAX_PROCESSES

struct plain_thread {
    struct tr_totals totals;
    uint32_t pending;
    struct tr_kernel_count causes[SAMPLE_CAUSES];
    GQueue set_aside;
};

/* The arrays are by process, and then for ALL. */
struct plain_sums {
    const struct tr_tables *tables;
    struct plain_thread threads[SAMPLE_THREADS];
    uint64_t *marks;
    struct tr_block_count *blocks[ALL + 1];
    struct tr_pairs edges[ALL + 1];
};

static uint64_t *edge_count(struct plain_sums *sums, uint32_t process, uint32_t from, uint32_t to)
{
    uint32_t number = tr_pairs_number(&sums->edges[process], from, to);
    return &tr_pairs_row(&sums->edges[process], struct tr_fallthrough, number)->count;
}

static void add_block(struct plain_sums *sums, uint32_t process, uint32_t pending, tr_step step)
{
    struct tr_block_count *count = &sums->blocks[process][tr_step_operand(step)];
    count->executions++;
    count->taken += tr_step_kind(step) == TR_STEP_BLOCK_TAKEN;
    if (pending != TR_NONE)
        ++*edge_count(sums, process, pending, tr_step_operand(step));
}

static void add_other(struct plain_sums *sums, struct plain_thread *thread, tr_step step)
{
    uint32_t kind = tr_step_kind(step), operand = tr_step_operand(step);
    thread->totals.unlogged += kind == TR_STEP_GAP ? operand : 0;
    thread->totals.rep_iterations += kind == TR_STEP_REPS ? operand : 0;
    if (kind == TR_STEP_KERNEL) {
        struct tr_kernel_step work = tr_kernel_step_of(step);
        thread->causes[work.cause].ncalls += work.is_call;
        thread->causes[work.cause].ninsns += work.ninsns;
    }
    if (kind == TR_STEP_MARK)
        sums->marks[operand]++;
    if (kind == TR_STEP_EXEC)
        g_queue_clear(&thread->set_aside);
    if (kind == TR_STEP_SIGNAL)
        g_queue_push_head(&thread->set_aside, GUINT_TO_POINTER(thread->pending + 1));
    if (kind == TR_STEP_SIGRETURN)
        thread->pending = GPOINTER_TO_UINT(g_queue_pop_head(&thread->set_aside)) - 1;
    if (kind == TR_STEP_DIVERT || kind == TR_STEP_EXEC || kind == TR_STEP_SIGNAL ||
        (kind == TR_STEP_GAP && operand) || (kind == TR_STEP_SIGRETURN && !operand))
        thread->pending = TR_NONE;
}

static void add_steps(struct plain_sums *sums, const GArray *steps)
{
    const struct tr_tables *t = sums->tables;
    for (uint32_t i = 0, number = 0; i < steps->len; i++) {
        tr_step step = g_array_index(steps, tr_step, i);
        number = tr_step_kind(step) == TR_STEP_THREAD ? tr_step_operand(step) : number;
        struct plain_thread *thread = &sums->threads[number];
        if (!tr_step_is_block(step)) {
            add_other(sums, thread, step);
            continue;
        }
        const struct tr_block *block = tr_block_at(t, tr_step_operand(step));
        uint8_t last_kind = tr_insn_at(t, tr_block_insns(t, block)[block->length - 1])->kind;
        add_block(sums, tr_thread_at(t, number)->process, thread->pending, step);
        add_block(sums, ALL, thread->pending, step);
        thread->totals.logged += block->length;
        thread->pending = last_kind <= TR_INSN_MARK ? tr_step_operand(step) : TR_NONE;
    }
}

static void take_block(const struct tr_block_sum *sum, void *data)
{
    struct tr_block_count *count = &((struct plain_sums *)data)->blocks[sum->process][sum->block];
    count->executions -= sum->executions;
    count->taken -= sum->taken;
}

static void take_edge(const struct tr_edge_sum *sum, void *data)
{
    *edge_count(data, sum->process, sum->from, sum->to) -= sum->count;
}

/* Subtracts the trace's sums, which must leave zeros. */
static void take_stored(struct plain_sums *sums, struct tr_trace *trace)
{
    const struct tr_tally *tally = tr_trace_tally(trace);
    struct tr_error err;
    for (uint32_t process = 0; process < sums->tables->processes->len; process++)
        assert_true(tr_trace_visit_sums(trace, process, take_block, take_edge, sums, &err));
    for (uint32_t i = 0; i < sums->tables->blocks->len; i++) {
        sums->blocks[ALL][i].executions -= tr_tally_block(tally, i).executions;
        sums->blocks[ALL][i].taken -= tr_tally_block(tally, i).taken;
    }
    for (uint32_t i = 0; i < tally->fallthroughs->len; i++) {
        struct tr_fallthrough edge = tr_tally_fallthrough(tally, i);
        *edge_count(sums, ALL, edge.from, edge.to) -= edge.count;
    }
    for (uint32_t i = 0; i < tally->kernel_counts->len; i++) {
        struct tr_kernel_count count = tr_tally_kernel_count(tally, i);
        sums->threads[count.thread].causes[count.cause].ncalls -= count.ncalls;
        sums->threads[count.thread].causes[count.cause].ninsns -= count.ninsns;
    }
}

void expect_sums(struct tr_trace *trace, const GArray *steps)
{
    const struct tr_tables *t = tr_trace_tables(trace);
    g_autofree uint64_t *marks = g_new0(uint64_t, t->marks->len + 1);
    struct plain_sums sums = { t, .marks = marks };
    assert_true(t->processes->len <= MAX_PROCESSES && t->threads->len <= SAMPLE_THREADS);
    for (uint32_t i = 0; i < SAMPLE_THREADS; i++)
        sums.threads[i].pending = TR_NONE;
    for (uint32_t process = 0; process <= ALL; process++) {
        sums.blocks[process] = g_new0(struct tr_block_count, t->blocks->len + 1);
        tr_pairs_init(&sums.edges[process], sizeof(struct tr_fallthrough));
    }
    add_steps(&sums, steps);
    take_stored(&sums, trace);

    for (uint32_t i = 0; i < t->marks->len; i++)
        assert_int_equal(tr_tally_mark(tr_trace_tally(trace), i), marks[i]);
    for (uint32_t i = 0; i < t->threads->len; i++) {
        struct tr_totals totals = tr_tally_thread(tr_trace_tally(trace), i);
        assert_memory_equal(&totals, &sums.threads[i].totals, sizeof totals);
        for (uint32_t n = 0; n < SAMPLE_CAUSES; n++)
            assert_false(sums.threads[i].causes[n].ncalls || sums.threads[i].causes[n].ninsns);
        g_queue_clear(&sums.threads[i].set_aside);
    }
    for (uint32_t process = 0; process <= ALL; process++) {
        for (uint32_t i = 0; i < t->blocks->len; i++)
            assert_false(sums.blocks[process][i].executions || sums.blocks[process][i].taken);
        for (guint i = 0; i < sums.edges[process].rows->len; i++)
            assert_int_equal(tr_pairs_row(&sums.edges[process], struct tr_fallthrough, i)->count,
                             0);
        tr_pairs_clear(&sums.edges[process]);
        g_free(sums.blocks[process]);
    }
}
