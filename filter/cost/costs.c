/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "costs.h"

#include "filter/walk/walk.h"
#include "simulator.h"

/*
 * What a frame has cost so far. It outlasts the frame while a branch of it, or of a callee, is yet
 * to be judged: a tail call through a pointer may end the frame before its target shows.
 */
struct bill {
    struct tf_counters inclusive;
    struct bill *caller; /* or NULL. Of a spare one: the next. */
    uint32_t nholders;
    uint32_t function;
    struct tf_call call;
    bool is_recursive;
};

/* A thread's indirect branch that is yet to be judged. */
struct branch {
    bool is_pending;
    struct bill *bill; /* NULL without functions */
    uint32_t row;      /* of its instruction, if those are wanted */
};

struct counting {
    tf_costs *costs;
    enum tf_cost_detail detail;
    tf_simulator *simulator;
    struct branch *branches; /* by thread */
    uint32_t *recent;        /* by instruction: its latest row, plus 1 */
    struct bill *spare;
};

static bool wants(const struct counting *counting, enum tf_cost_detail detail)
{
    return (counting->detail & detail) == detail;
}

static struct bill *bill_of(const struct tf_frame *frame)
{
    return frame ? GSIZE_TO_POINTER(frame->tag) : NULL;
}

/* Moves what a call cost to its caller's bill, which may be NULL. */
static void settle(struct counting *counting, const struct bill *bill)
{
    tf_costs *costs = counting->costs;
    const struct tf_counters *inclusive = &bill->inclusive;
    tf_counters_add(&costs->self[bill->function], inclusive);
    tf_counters_add(bill->caller ? &bill->caller->inclusive : &costs->total, inclusive);
    /* This wraps until the caller is settled too. */
    for (int i = 0; bill->caller && i < TF_COUNTERS; i++)
        costs->self[bill->caller->function].of[i] -= inclusive->of[i];
    if (bill->is_recursive)
        return;
    tf_counters_add(&costs->inclusive[bill->function], inclusive);
    if (wants(counting, TF_COSTS_CALLS)) {
        uint32_t site = tr_pairs_number(&costs->sites, bill->call.caller, bill->call.site);
        tf_counters_add(tf_cost_row(&costs->arcs, site, bill->function), inclusive);
    }
}

static struct bill *hold(struct bill *bill)
{
    if (bill)
        bill->nholders++;
    return bill;
}

static void release(struct counting *counting, struct bill *bill)
{
    while (bill && !--bill->nholders) {
        settle(counting, bill);
        struct bill *caller = bill->caller;
        bill->caller = counting->spare;
        counting->spare = bill;
        bill = caller;
    }
}

static void enter(struct tf_frame *frame, const struct tf_call_stack *stack,
                  uint64_t at G_GNUC_UNUSED, void *data)
{
    struct counting *counting = data;
    struct bill *bill = counting->spare ? counting->spare : g_new0(struct bill, 1);
    counting->spare = bill->caller;
    *bill = (struct bill){ .caller = hold(bill_of(stack->depth > 1 ? frame - 1 : NULL)),
                           .nholders = 1,
                           .function = frame->function,
                           .call = frame->call,
                           .is_recursive = frame->is_recursive };
    frame->tag = GPOINTER_TO_SIZE(bill);
}

static void leave(struct tf_frame *frame, const struct tf_call_stack *stack G_GNUC_UNUSED,
                  uint64_t at G_GNUC_UNUSED, void *data)
{
    release(data, bill_of(frame));
}

static struct tf_cost_row *insn_row(const struct counting *counting, uint32_t number)
{
    return tr_pairs_row(&counting->costs->insns, struct tf_cost_row, number);
}

static void find_rows(struct counting *counting, const struct tf_walk_event *event,
                      struct tf_counters **rows)
{
    uint32_t owner = wants(counting, TF_COSTS_CALLS) ? event->function : event->process;
    for (uint32_t i = 0; i < event->ninsns; i++) {
        uint32_t *recent = &counting->recent[event->insns[i]];
        if (!*recent || insn_row(counting, *recent - 1)->key.a != owner)
            *recent = tr_pairs_number(&counting->costs->insns, owner, event->insns[i]) + 1;
    }
    for (uint32_t i = 0; i < event->ninsns; i++)
        rows[i] = &insn_row(counting, counting->recent[event->insns[i]] - 1)->counters;
}

static void judge(struct counting *counting, struct branch *branch, bool is_mispredicted)
{
    (branch->bill ? &branch->bill->inclusive : &counting->costs->total)->of[TF_BIM] +=
        is_mispredicted;
    if (counting->recent)
        insn_row(counting, branch->row)->counters.of[TF_BIM] += is_mispredicted;
    release(counting, branch->bill);
    branch->is_pending = false;
}

/* Unlogged code has no frame, and is charged as a call. */
static void run_unlogged(struct counting *counting, const struct tf_walk_event *event)
{
    const struct tf_frame *top = tf_stack_top(event->stack);
    struct bill bill = { .caller = bill_of(top),
                         .function = TF_UNLOGGED,
                         .call = tf_call_from(top) };
    tf_simulator_run(counting->simulator, event, &bill.inclusive, NULL);
    if (event->selected)
        settle(counting, &bill);
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    struct counting *counting = data;
    tf_simulator *simulator = counting->simulator;
    struct branch *branch = &counting->branches[event->thread];
    bool is_mispredicted = tf_simulator_lands(simulator, event);
    if (branch->is_pending && !tf_simulator_awaits_target(simulator, event->thread))
        judge(counting, branch, is_mispredicted);
    if (counting->costs->self && !event->insns) {
        run_unlogged(counting, event);
        return true;
    }

    struct tf_counters *rows[TR_BLOCK_MAX_LENGTH];
    bool has_rows = counting->recent && event->insns && event->selected;
    if (has_rows)
        find_rows(counting, event, rows);
    struct bill *bill = counting->costs->self ? bill_of(tf_stack_top(event->stack)) : NULL;
    tf_simulator_run(simulator, event, bill ? &bill->inclusive : &counting->costs->total,
                     has_rows ? rows : NULL);
    if (event->insns && tf_simulator_awaits_target(simulator, event->thread))
        *branch =
            (struct branch){ true, hold(bill),
                             has_rows ? counting->recent[event->insns[event->ninsns - 1]] - 1 : 0 };
    return true;
}

static void finish(struct counting *counting, uint32_t nthreads)
{
    for (uint32_t thread = 0; thread < nthreads; thread++)
        if (counting->branches[thread].is_pending)
            judge(counting, &counting->branches[thread], false);
    for (struct bill *next; counting->spare; counting->spare = next) {
        next = counting->spare->caller;
        g_free(counting->spare);
    }
}

tf_costs *tf_costs_new(const tf_profile *profile, enum tf_cost_detail detail, GError **error)
{
    const struct tr_tables *tables = profile->tables;
    g_autoptr(tf_costs) costs = g_new0(tf_costs, 1);
    costs->model = tf_cost_model(profile->options);
    tr_pairs_init(&costs->insns, sizeof(struct tf_cost_row));
    tr_pairs_init(&costs->sites, sizeof(struct tr_pair));
    tr_pairs_init(&costs->arcs, sizeof(struct tf_cost_row));
    g_autoptr(tf_simulator) simulator = tf_simulator_new(profile);
    g_autofree struct branch *branches = g_new0(struct branch, tables->threads->len);
    g_autofree uint32_t *recent =
        g_new0(uint32_t, detail & TF_COSTS_INSNS ? tables->insns->len : 0);
    struct counting counting = { costs, detail, simulator, branches, .recent = recent };
    struct tf_observer observer = { .visit = visit,
                                    .needs_accesses = true,
                                    .needs_sites = wants(&counting, TF_COSTS_CALLS),
                                    .data = &counting };
    if (detail & TF_COSTS_FUNCTIONS) {
        costs->self = g_new0(struct tf_counters, profile->functions->limit);
        costs->inclusive = g_new0(struct tf_counters, profile->functions->limit);
        observer.enter = enter;
        observer.leave = leave;
    }
    bool done = tf_observe(profile->trace, &profile->selection, &observer, error);
    finish(&counting, tables->threads->len);
    return done ? g_steal_pointer(&costs) : NULL;
}

void tf_costs_free(tf_costs *costs)
{
    if (!costs)
        return;
    tr_pairs_clear(&costs->arcs);
    tr_pairs_clear(&costs->sites);
    tr_pairs_clear(&costs->insns);
    g_free(costs->inclusive);
    g_free(costs->self);
    g_free(costs);
}

const struct tf_counters *tf_costs_find(const struct tr_pairs *rows, uint32_t a, uint32_t b)
{
    static const struct tf_counters zeros;
    uint32_t ordinal = tr_pairs_slot(rows, (struct tr_pair){ a, b })->ordinal;
    return ordinal ? &tr_pairs_row(rows, struct tf_cost_row, ordinal - 1)->counters : &zeros;
}

const struct tf_counters *tf_costs_of_call(const tf_costs *costs, struct tf_call call,
                                           uint32_t callee)
{
    struct tr_pair site = { call.caller, call.site };
    return tf_costs_find(&costs->arcs, tr_pairs_slot(&costs->sites, site)->ordinal - 1, callee);
}
