/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "recount.h"

#include "common/pairs.h"
#include "common/search.h"
#include "filter/base/ranking.h"
#include "filter/walk/walk.h"

/* All that depends on order. `open` is the instruction that falls through to the next, or TR_NONE.
 */
union position {
    struct {
        uint32_t lane, open;
    };
    uint64_t word;
};

struct thread_state {
    uint32_t open;       /* while another thread runs */
    GSList *interrupted; /* what each handler set aside, innermost first */
};

struct counter {
    const struct tr_tables *tables;
    struct tf_recount *recount;
    union position now;
    struct thread_state *threads; /* by tr_lane_index() */
    uint32_t nhandlers;
    struct tr_pairs parts; /* of blocks, by where they start in `block_insns` and their length */
    /* Both are rows of struct run_number: by process and part, and by such a run and `from`. */
    struct tr_pairs runs, edges;
    uint32_t *recent; /* by block: the run that it last made, plus 1 */
};

struct run_number {
    struct tr_pair key;
    uint32_t ordinal;
};

static struct tf_run *run_at(const struct counter *counter, uint32_t number)
{
    return &g_array_index(counter->recount->runs, struct tf_run, number);
}

static uint32_t find_run(struct counter *counter, struct tr_pairs *pairs, struct tr_pair key,
                         struct tf_run new_run)
{
    uint32_t number = tr_pairs_number(pairs, key.a, key.b);
    uint32_t *ordinal = &tr_pairs_row(pairs, struct run_number, number)->ordinal;
    if (!*ordinal)
        *ordinal = g_array_append_val(counter->recount->runs, new_run)->len;
    return *ordinal - 1;
}

static void count_block(struct counter *counter, const struct tf_walk_event *event)
{
    const struct tr_tables *tables = counter->tables;
    struct tf_run run = { event->insns, event->ninsns, tr_lane_process(tables, counter->now.lane),
                          .from = TR_NONE };
    uint32_t *recent = &counter->recent[tr_step_operand(event->step)];
    const struct tf_run *last = *recent ? run_at(counter, *recent - 1) : NULL;
    if (!last || last->insns != run.insns || last->ninsns != run.ninsns ||
        last->process != run.process) {
        uint32_t part = tr_pairs_number(
            &counter->parts, run.insns - (const uint32_t *)tables->block_insns->data, run.ninsns);
        *recent = find_run(counter, &counter->runs, (struct tr_pair){ run.process, part }, run) + 1;
    }
    struct tr_block_count *count = &run_at(counter, *recent - 1)->count;
    count->executions += event->times;
    count->taken += tr_step_kind(event->step) == TR_STEP_BLOCK_TAKEN ? event->times : 0;
    if ((run.from = counter->now.open) != TR_NONE) {
        uint32_t edge =
            find_run(counter, &counter->edges, (struct tr_pair){ *recent, run.from }, run);
        run_at(counter, edge)->count.executions += event->times;
    }
    uint32_t end = event->insns[event->ninsns - 1];
    counter->now.open = tr_insn_at(tables, end)->kind < TR_INSN_BRANCH ? end : TR_NONE;
}

static uint32_t leave_handler(struct counter *counter, struct thread_state *thread)
{
    if (!thread->interrupted)
        return TR_NONE;
    uint32_t open = GPOINTER_TO_UINT(thread->interrupted->data);
    thread->interrupted = g_slist_delete_link(thread->interrupted, thread->interrupted);
    counter->nhandlers--;
    return open;
}

/* By the rules for the stored sums: see struct tr_fallthrough. */
static void follow_lone_step(struct counter *counter, enum tr_step_kind kind, uint32_t operand)
{
    union position *now = &counter->now;
    struct thread_state *thread = &counter->threads[tr_lane_index(now->lane)];
    if (kind == TR_STEP_EXEC ||
        (kind == TR_STEP_SIGNAL && counter->nhandlers >= TR_MAX_OPEN_HANDLERS))
        while (thread->interrupted)
            leave_handler(counter, thread);
    if (kind == TR_STEP_THREAD) {
        thread->open = now->open;
        *now = (union position){ { operand, counter->threads[tr_lane_index(operand)].open } };
    } else if (kind == TR_STEP_SIGNAL) {
        thread->interrupted = g_slist_prepend(thread->interrupted, GUINT_TO_POINTER(now->open));
        counter->nhandlers++;
        now->open = TR_NONE;
    } else if (kind == TR_STEP_SIGRETURN) {
        uint32_t set_aside = leave_handler(counter, thread);
        now->open = operand ? set_aside : TR_NONE;
    } else if (kind == TR_STEP_EXEC) {
        now->open = TR_NONE;
    }
}

static bool count_event(const struct tf_walk_event *event, void *data)
{
    struct counter *counter = data;
    struct tr_totals *totals = &counter->recount->lanes[tr_lane_index(counter->now.lane)];
    enum tr_step_kind kind = tr_step_kind(event->step);
    uint64_t times = event->selected ? event->times : 0;
    if (event->insns && event->selected) {
        totals->logged += event->ninsns * times;
        count_block(counter, event);
    } else if (event->ninsns || kind == TR_STEP_DIVERT) {
        totals->unlogged += event->ninsns * times;
        counter->now.open = TR_NONE; /* nor may a basic block span what is left out */
    } else if (kind == TR_STEP_REPS) {
        totals->rep_iterations += tr_step_operand(event->step) * times;
    } else if (kind == TR_STEP_KERNEL) {
        struct tr_kernel_step work = tr_kernel_step_of(event->step);
        counter->recount->causes[work.cause].ncalls += work.is_call * times;
        counter->recount->causes[work.cause].ninsns += work.ninsns * times;
    } else if (kind == TR_STEP_THREAD) {
        follow_lone_step(counter, kind, event->thread + event->is_kernel * TR_KERNEL_LANE);
    } else {
        follow_lone_step(counter, kind, tr_step_operand(event->step));
    }
    return true;
}

static int by_process(const void *left, const void *right)
{
    return tf_compare(((const struct tf_run *)left)->process,
                      ((const struct tf_run *)right)->process);
}

struct tf_recount *tf_recount_new(struct tr_trace *trace, const struct tf_selection *selection,
                                  GError **error)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    struct tf_recount *recount = g_new(struct tf_recount, 1);
    size_t nlanes = 2 * (size_t)tables->threads->len;
    *recount = (struct tf_recount){ g_new0(struct tr_totals, nlanes),
                                    g_new0(struct tf_kernel_work, tables->causes->len),
                                    g_array_new(FALSE, FALSE, sizeof(struct tf_run)) };
    g_autofree struct thread_state *threads = g_new(struct thread_state, nlanes);
    for (uint32_t thread = 0; thread < nlanes; thread++)
        threads[thread] = (struct thread_state){ .open = TR_NONE };
    g_autofree uint32_t *recent = g_new0(uint32_t, tables->blocks->len);
    struct counter counter = { tables, recount, .now.open = TR_NONE, threads, .recent = recent };
    tr_pairs_init(&counter.parts, sizeof(struct tr_pair));
    tr_pairs_init(&counter.runs, sizeof(struct run_number));
    tr_pairs_init(&counter.edges, sizeof(struct run_number));
    struct tf_observer observer = {
        .visit = count_event, .takes_repeats = true, .state = &counter.now.word, .data = &counter
    };
    bool done = tf_observe(trace, selection, &observer, error);
    tr_pairs_clear(&counter.parts);
    tr_pairs_clear(&counter.runs);
    tr_pairs_clear(&counter.edges);
    for (uint32_t thread = 0; thread < nlanes; thread++)
        g_slist_free(threads[thread].interrupted);
    if (selection->process == TR_NONE)
        g_array_sort(recount->runs, by_process);
    if (!done)
        g_clear_pointer(&recount, tf_recount_free);
    return recount;
}

void tf_recount_free(struct tf_recount *recount)
{
    if (!recount)
        return;
    g_array_unref(recount->runs);
    g_free(recount->lanes);
    g_free(recount->causes);
    g_free(recount);
}

static guint first_run_of(const GArray *runs, uint32_t process)
{
    return TR_PARTITION_POINT(runs->len,
                              g_array_index(runs, struct tf_run, middle).process < process);
}

const struct tf_run *tf_recount_runs(const struct tf_recount *recount, uint32_t process,
                                     size_t *nruns)
{
    guint first = process == TR_NONE ? 0 : first_run_of(recount->runs, process);
    *nruns = first_run_of(recount->runs, process == TR_NONE ? TR_NONE : process + 1) - first;
    return *nruns ? &g_array_index(recount->runs, struct tf_run, first) : NULL;
}
