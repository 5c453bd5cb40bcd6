/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tally.h"

#include "filter/cost/shown.h"
#include "filter/cost/simulator.h"
#include "filter/profile/mode.h"
#include "filter/walk/walk.h"
#include "parts.h"

/* With a function: the unlogged code that it calls, which says more than all such code together. */
#define UNLOGGED_UNDER (1U << 31)

struct set {
    struct tr_pair key; /* a smaller set, and one more benchmark */
    uint32_t number;    /* its own; or the smaller set's, if that holds the benchmark already */
};

struct cell {
    struct tr_pair key; /* a set or a benchmark, and a function */
    uint64_t ninsns, nreps, nkernel;
    uint64_t cycles, nunsimulated;
};

struct simulation {
    tf_tally *tally;
    tf_simulator *simulator;
    uint32_t *last_cells; /* by thread: that of its latest selected instruction */
};

static struct set *set_at(const tf_tally *tally, uint32_t set)
{
    return tr_pairs_row(&tally->sets, struct set, set);
}

tf_tally *tf_tally_new(const tf_profile *profile)
{
    tf_tally *tally = g_new0(tf_tally, 1);
    tally->profile = profile;
    tr_pairs_init(&tally->sets, sizeof(struct set));
    tr_pairs_init(&tally->cells, sizeof(struct cell));
    tr_pairs_number(&tally->sets, TR_NONE, TR_NONE);
    return tally;
}

void tf_tally_free(tf_tally *tally)
{
    if (!tally)
        return;
    tr_pairs_clear(&tally->sets);
    tr_pairs_clear(&tally->cells);
    g_free(tally->of_function);
    g_free(tally->of_insn);
    g_free(tally);
}

bool tf_tally_holds(const tf_tally *tally, uint32_t set, uint32_t benchmark)
{
    while (set != TF_EMPTY_SET && set_at(tally, set)->key.b != benchmark)
        set = set_at(tally, set)->key.a;
    return set != TF_EMPTY_SET;
}

uint32_t tf_tally_with(tf_tally *tally, uint32_t set, uint32_t benchmark)
{
    uint32_t number = tr_pairs_number(&tally->sets, set, benchmark);
    if (!set_at(tally, number)->number)
        set_at(tally, number)->number = tf_tally_holds(tally, set, benchmark) ? set : number;
    return set_at(tally, number)->number;
}

static uint32_t unite(tf_tally *tally, uint32_t set, uint32_t other)
{
    for (; other != TF_EMPTY_SET; other = set_at(tally, other)->key.a)
        set = tf_tally_with(tally, set, set_at(tally, other)->key.b);
    return set;
}

static uint32_t with_insn(tf_tally *tally, uint32_t set, uint32_t insn)
{
    return tally->of_insn && insn != TR_NONE ? unite(tally, set, tally->of_insn[insn]) : set;
}

/* A frame's tag is its set plus 1. */
static uint32_t set_of_stack(tf_tally *tally, const struct tf_call_stack *stack)
{
    uint32_t depth = stack->depth;
    while (depth && !stack->frames[depth - 1].tag)
        depth--;
    uint32_t set = depth ? stack->frames[depth - 1].tag - 1 : TF_EMPTY_SET;
    for (; depth < stack->depth; depth++) {
        struct tf_frame *frame = &stack->frames[depth];
        set = unite(tally, with_insn(tally, set, frame->call.site),
                    tally->of_function[frame->function]);
        frame->tag = set + 1ULL;
    }
    return set;
}

static struct cell *cell_of(struct tr_pairs *cells, uint32_t set, uint32_t function)
{
    uint32_t number = tr_pairs_number(cells, set, function);
    return tr_pairs_row(cells, struct cell, number);
}

/* `insn` is TR_NONE for what has none, which goes with the top frame's last. */
static struct cell *cell_for(tf_tally *tally, const struct tf_walk_event *event, uint32_t insn)
{
    struct tf_call top = tf_call_from(tf_stack_top(event->stack));
    uint32_t set = tally->of_function ? set_of_stack(tally, event->stack) : tally->open;
    uint32_t function = event->function;
    if (!event->insns)
        function = top.caller == TR_NONE ? TF_UNLOGGED : top.caller | UNLOGGED_UNDER;
    return cell_of(&tally->cells, with_insn(tally, set, insn == TR_NONE ? top.site : insn),
                   function);
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    tf_tally *tally = data;
    if (!event->selected)
        return true;
    if (event->insns && tally->of_insn)
        for (uint32_t i = 0; i < event->ninsns; i++)
            cell_for(tally, event, event->insns[i])->ninsns += event->times;
    else if (event->ninsns)
        cell_for(tally, event, TR_NONE)->ninsns += event->ninsns * event->times;
    else if (tr_step_kind(event->step) == TR_STEP_REPS)
        cell_for(tally, event, TR_NONE)->nreps += tr_step_operand(event->step) * event->times;
    else if (tf_event_kernel_work(event))
        cell_for(tally, event, TR_NONE)->nkernel += tf_event_kernel_work(event);
    return true;
}

static void charge(const tf_tally *tally, struct cell *cell, const struct tf_counters *counters)
{
    cell->cycles += tf_counters_weigh(counters, &tf_cost_model(tally->profile->options)->weights);
    cell->nunsimulated += tf_unsimulated(counters);
}

static bool simulate(const struct tf_walk_event *event, void *data)
{
    struct simulation *simulation = data;
    tf_tally *tally = simulation->tally;
    struct cell *cell = NULL;
    uint32_t *last = &simulation->last_cells[event->thread];
    if (tf_simulator_lands(simulation->simulator, event))
        charge(tally, tr_pairs_row(&tally->cells, struct cell, *last),
               &(struct tf_counters){ .of[TF_BIM] = 1 });
    struct tf_counters sum = { 0 }, own[TR_BLOCK_MAX_LENGTH], *rows[TR_BLOCK_MAX_LENGTH];
    uint32_t nrows = event->selected && event->insns && tally->of_insn ? event->ninsns : 0;
    for (uint32_t i = 0; i < nrows; i++)
        *(rows[i] = &own[i]) = sum;
    tf_simulator_run(simulation->simulator, event, &sum, nrows ? rows : NULL);
    for (uint32_t i = 0; i < nrows; i++)
        charge(tally, cell = cell_for(tally, event, event->insns[i]), rows[i]);
    if (!nrows && event->selected && (event->ninsns || tf_unsimulated(&sum)))
        charge(tally, cell = cell_for(tally, event, TR_NONE), &sum);
    if (cell && event->insns)
        *last = cell - tr_pairs_row(&tally->cells, struct cell, 0);
    return visit(event, tally);
}

static bool walk_with_cycles(tf_tally *tally, const struct tf_selection *selection, GError **error)
{
    g_autoptr(tf_simulator) simulator = tf_simulator_new(tally->profile);
    g_autofree uint32_t *last_cells = g_new0(uint32_t, tally->profile->tables->threads->len);
    struct simulation simulation = { tally, simulator, last_cells };
    struct tf_observer observer = { .visit = simulate,
                                    .needs_stacks = true,
                                    .needs_sites = tally->of_insn,
                                    .needs_accesses = true,
                                    .data = &simulation };
    return tf_observe(tally->profile->trace, selection, &observer, error);
}

bool tf_tally_walk(tf_tally *tally, const struct tf_selection *selection, GError **error)
{
    struct tf_selection quiet = *selection;
    quiet.left_out = NULL;
    if (tf_cycles_asked(tally->profile->options))
        return walk_with_cycles(tally, &quiet, error);
    struct tf_observer observer = { .visit = visit,
                                    .needs_stacks = true,
                                    .needs_sites = tally->of_insn,
                                    .takes_repeats = true,
                                    .takes_spans = !tally->of_insn,
                                    .state = &tally->open,
                                    .data = tally };
    return tf_observe(tally->profile->trace, &quiet, &observer, error);
}

static void add_cell(const tf_tally *tally, json_t *benchmark, const struct cell *cell)
{
    const char *function =
        tf_function_name(tally->profile->functions, cell->key.b & ~UNLOGGED_UNDER);
    g_autoptr(json_t) name = tf_cell_take(
        g_strconcat(cell->key.b & UNLOGGED_UNDER ? TF_UNLOGGED_UNDER : "", function, NULL));
    tf_diff_add_to(benchmark, "total", cell->ninsns);
    tf_diff_add_to(benchmark, "rep_iterations", cell->nreps);
    if (cell->ninsns)
        tf_diff_add_to(json_object_get(benchmark, "functions"), json_string_value(name),
                       cell->ninsns);
    if (cell->nkernel && tf_counts_kernel_apart(tally->profile)) {
        g_autoptr(json_t) cause = tf_cell_take(g_strconcat(TF_KERNEL_UNDER, function, NULL));
        tf_diff_add_to(benchmark, "kernel_instructions", cell->nkernel);
        tf_diff_add_to(json_object_get(benchmark, "function_kernel"), json_string_value(cause),
                       cell->nkernel);
    }
    if (cell->nunsimulated)
        tf_diff_add_to(benchmark, "unsimulated", cell->nunsimulated);
    if (!cell->cycles)
        return;
    tf_diff_add_to(benchmark, "cycles", cell->cycles);
    tf_diff_add_to(json_object_get(benchmark, "function_cycles"), json_string_value(name),
                   cell->cycles);
}

static void share_out(const tf_tally *tally, struct tr_pairs *shares)
{
    for (guint i = 0; i < tally->cells.rows->len; i++) {
        const struct cell *cell = tr_pairs_row(&tally->cells, struct cell, i);
        for (uint32_t set = cell->key.a; set != TF_EMPTY_SET; set = set_at(tally, set)->key.a) {
            struct cell *share = cell_of(shares, set_at(tally, set)->key.b, cell->key.b);
            share->ninsns += cell->ninsns;
            share->nreps += cell->nreps;
            share->nkernel += cell->nkernel;
            share->cycles += cell->cycles;
            share->nunsimulated += cell->nunsimulated;
        }
    }
}

static json_t *new_benchmark(const tf_profile *profile)
{
    json_t *benchmark = json_pack("{s:i, s:i, s:{}}", "total", 0, "rep_iterations", 0, "functions");
    if (tf_counts_kernel_apart(profile))
        json_object_update_new(
            benchmark, json_pack("{s:i, s:{}}", "kernel_instructions", 0, "function_kernel"));
    if (tf_cycles_asked(profile->options))
        json_object_update_new(benchmark, json_pack("{s:i, s:{}}", "cycles", 0, "function_cycles"));
    return benchmark;
}

json_t *tf_tally_benchmarks(const tf_tally *tally, uint32_t nbenchmarks)
{
    json_t *benchmarks = json_array();
    for (uint32_t i = 0; i < nbenchmarks; i++)
        json_array_append_new(benchmarks, new_benchmark(tally->profile));
    struct tr_pairs shares;
    tr_pairs_init(&shares, sizeof(struct cell));
    share_out(tally, &shares);
    for (guint i = 0; i < shares.rows->len; i++) {
        const struct cell *share = tr_pairs_row(&shares, struct cell, i);
        add_cell(tally, json_array_get(benchmarks, share->key.a), share);
    }
    tr_pairs_clear(&shares);
    return benchmarks;
}
