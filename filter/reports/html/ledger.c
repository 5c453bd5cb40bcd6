/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ledger.h"

#include "filter/cost/shown.h"
#include "filter/cost/simulator.h"
#include "filter/profile/mode.h"
#include "filter/walk/walk.h"

struct insn_row {
    struct tr_pair key;
    struct tf_counters counters;
    uint64_t kernel;
    uint32_t first_cause; /* a row plus 1, or 0 */
};

struct cause_row {
    struct tr_pair key;
    struct tf_kernel_work work;
    uint32_t next; /* of the same instruction, likewise */
};

/*
 * A frame that has cost something. It outlasts the frame while a callee's account is open, or its
 * indirect branch is yet to be judged.
 */
struct account {
    struct tf_counters counters; /* its own */
    uint64_t kernel;             /* likewise */
    struct tf_measures below;
    struct account *caller;
    struct account *reentered; /* under recursion: the callee of the function's previous frame */
    uint32_t nholders, function, node;
    uint32_t as_callee, as_caller; /* rows of the calls */
};

struct open_branch {
    struct account *account; /* NULL unless the thread has one */
    uint32_t row;
};

struct bookkeeper {
    tf_ledger *ledger;
    const tf_code_map *map;
    tf_call_sites *calls;
    tf_tree *tree;
    struct tf_other_nodes others;
    uint64_t thread; /* as the state of analysis.c's walk */
    tf_simulator *simulator;
    struct tf_counters total;
    struct open_branch *branches; /* by thread */
    uint32_t *latest_rows;        /* by instruction, plus 1 */
};

static struct tf_measures measure(const tf_ledger *ledger, const struct tf_counters *counters,
                                  uint64_t kernel)
{
    struct tf_measures cost = { .of[TF_IN_KERNEL] = kernel };
    if (!ledger->has_cycles)
        return cost;
    cost.of[TF_IN_CYCLES] =
        tf_counters_weigh(counters, &tf_cost_model(ledger->profile->options)->weights);
    for (int sum = 0; sum < TF_COUNTER_SUMS; sum++)
        cost.of[TF_IN_L1M + sum] = tf_counters_sum(counters, sum);
    return cost;
}

static void charge_node(tf_ledger *ledger, uint32_t node, const struct tf_measures *cost)
{
    if (node >= ledger->of_nodes->len)
        g_array_set_size(ledger->of_nodes, node + 1);
    tf_measures_add(&g_array_index(ledger->of_nodes, struct tf_measures, node), cost);
}

/* A tree that was pruned lacks many stacks, and may gain only so many. */
static uint32_t node_for(struct bookkeeper *keeper, uint32_t parent, const struct tf_frame *frame)
{
    tf_tree *tree = keeper->tree;
    if (parent == TR_NONE || tf_tree_size(tree) < 2 * tree->max_size ||
        tr_pairs_slot(&tree->nodes, (struct tr_pair){ parent, frame->function })->ordinal)
        return tf_tree_node_of_frame(tree, parent, frame);
    return tf_node_at(tree, parent)->function == TF_PRUNED
               ? parent
               : tf_tree_child(tree, parent, TF_PRUNED, TR_NONE);
}

static uint32_t root_node(const struct bookkeeper *keeper)
{
    uint32_t first = keeper->others.first_thread;
    return first ? tf_tree_child(keeper->tree, TR_NONE, first + keeper->thread, TR_NONE) : TR_NONE;
}

static struct account *hold(struct account *account)
{
    if (account)
        account->nholders++;
    return account;
}

static struct account *account_at(const struct tf_call_stack *stack, uint32_t depth)
{
    return depth ? GSIZE_TO_POINTER(stack->frames[depth - 1].tag) : NULL;
}

static struct account *open_account(struct bookkeeper *keeper, struct account *caller,
                                    const struct tf_frame *frame, struct tf_call as_caller)
{
    struct account *account = g_new(struct account, 1);
    *account = (struct account){
        .caller = hold(caller),
        .nholders = 1,
        .function = frame->function,
        .node = node_for(keeper, caller ? caller->node : root_node(keeper), frame),
        .as_callee = tf_call_sites_number(keeper->calls, frame->call, frame->function),
        .as_caller = tf_call_sites_number(keeper->calls, as_caller, frame->function),
    };
    return account;
}

/* Opens those that the stack lacks. NULL when it is empty. */
static struct account *top_account(struct bookkeeper *keeper, const struct tf_call_stack *stack)
{
    uint32_t depth = stack->depth;
    while (depth && !account_at(stack, depth))
        depth--;
    for (; depth < stack->depth; depth++) {
        struct tf_frame *frame = &stack->frames[depth];
        struct account *account = open_account(keeper, account_at(stack, depth), frame,
                                               depth ? tf_call_above(frame - 1) : frame->call);
        frame->tag = GPOINTER_TO_SIZE(account);
        account->reentered = frame->outer ? account_at(stack, frame->outer + 1) : NULL;
    }
    return account_at(stack, depth);
}

/* Calls are charged as call_sites.c charges their instructions. */
static void close_account(struct bookkeeper *keeper, const struct account *account)
{
    tf_ledger *ledger = keeper->ledger;
    struct tf_measures cost = measure(ledger, &account->counters, 0);
    charge_node(ledger, account->node, &cost);
    cost.of[TF_IN_KERNEL] = account->kernel;
    tf_counters_add(&keeper->total, &account->counters);
    tf_measures_add(&ledger->self[account->function], &cost);
    tf_measures_add(&cost, &account->below);
    tf_measures_add(account->caller ? &account->caller->below : &ledger->total, &cost);
    tf_measures_add(&tf_call_sites_row(keeper->calls, account->as_caller)->of_caller, &cost);
    if (account->reentered) {
        tf_measures_subtract(
            &tf_call_sites_row(keeper->calls, account->reentered->as_caller)->of_caller, &cost);
    } else {
        tf_measures_add(&tf_call_sites_row(keeper->calls, account->as_callee)->of_callee, &cost);
        tf_measures_add(&ledger->inclusive[account->function], &cost);
    }
}

static void release(struct bookkeeper *keeper, struct account *account)
{
    for (struct account *caller; account && !--account->nholders; account = caller) {
        close_account(keeper, account);
        caller = account->caller;
        g_free(account);
    }
}

static void leave(struct tf_frame *frame, const struct tf_call_stack *stack G_GNUC_UNUSED,
                  uint64_t at G_GNUC_UNUSED, void *keeper)
{
    release(keeper, GSIZE_TO_POINTER(frame->tag));
}

/* Unlogged code has no frame, and is charged as a call. The caller releases it. */
static struct account *unlogged_account(struct bookkeeper *keeper,
                                        const struct tf_call_stack *stack)
{
    struct tf_frame frame = { TF_UNLOGGED, .call = tf_call_from(tf_stack_top(stack)) };
    return open_account(keeper, top_account(keeper, stack), &frame, frame.call);
}

static struct insn_row *insn_row(const tf_ledger *ledger, uint32_t number)
{
    return tr_pairs_row(&ledger->insns, struct insn_row, number);
}

static struct cause_row *cause_row(const tf_ledger *ledger, uint32_t number)
{
    return tr_pairs_row(&ledger->causes, struct cause_row, number);
}

static uint32_t number_insn(struct bookkeeper *keeper, uint32_t function, uint32_t insn)
{
    uint32_t *latest = &keeper->latest_rows[insn];
    if (!*latest || insn_row(keeper->ledger, *latest - 1)->key.a != function)
        *latest = tr_pairs_number(&keeper->ledger->insns, function, keeper->map->of_insn[insn]) + 1;
    return *latest - 1;
}

static void charge_cause(tf_ledger *ledger, uint32_t insn, uint32_t cause,
                         struct tf_kernel_work work)
{
    uint32_t nrows = ledger->causes.rows->len;
    uint32_t number = tr_pairs_number(&ledger->causes, insn, cause);
    struct cause_row *row = cause_row(ledger, number);
    if (number == nrows) {
        row->next = insn_row(ledger, insn)->first_cause;
        insn_row(ledger, insn)->first_cause = number + 1;
    }
    row->work.ncalls += work.ncalls;
    row->work.ninsns += work.ninsns;
    insn_row(ledger, insn)->kernel += work.ninsns;
}

static void charge_kernel(struct bookkeeper *keeper, const struct tf_walk_event *event)
{
    struct tr_kernel_step step = tr_kernel_step_of(event->step);
    struct tf_kernel_work work = { .ncalls = step.is_call * event->times,
                                   .ninsns = tf_event_kernel_work(event) };
    const struct tf_frame *top = event->follows_gap ? NULL : tf_stack_top(event->stack);
    struct account *account = event->follows_gap ? unlogged_account(keeper, event->stack)
                                                 : hold(top_account(keeper, event->stack));
    uint32_t node = tf_tree_child(keeper->tree, account ? account->node : root_node(keeper),
                                  keeper->others.first_cause + step.cause, TR_NONE);
    charge_node(keeper->ledger, node, &(struct tf_measures){ .of[TF_IN_KERNEL] = work.ninsns });
    *(account ? &account->kernel : &keeper->ledger->total.of[TF_IN_KERNEL]) += work.ninsns;
    if (top && top->last != TR_NONE)
        charge_cause(keeper->ledger, number_insn(keeper, top->function, top->last), step.cause,
                     work);
    release(keeper, account);
}

static void judge_branch(struct bookkeeper *keeper, const struct tf_walk_event *event)
{
    struct open_branch *branch = &keeper->branches[event->thread];
    bool is_mispredicted = tf_simulator_lands(keeper->simulator, event);
    if (!branch->account || tf_simulator_awaits_target(keeper->simulator, event->thread))
        return;
    branch->account->counters.of[TF_BIM] += is_mispredicted;
    insn_row(keeper->ledger, branch->row)->counters.of[TF_BIM] += is_mispredicted;
    release(keeper, g_steal_pointer(&branch->account));
}

static void simulate_block(struct bookkeeper *keeper, const struct tf_walk_event *event)
{
    struct tf_counters *rows[TR_BLOCK_MAX_LENGTH];
    uint32_t row = 0;
    /* Rows move when one is added. */
    for (uint32_t i = 0; i < event->ninsns; i++)
        row = number_insn(keeper, event->function, event->insns[i]);
    for (uint32_t i = 0; i < event->ninsns; i++)
        rows[i] = &insn_row(keeper->ledger, keeper->latest_rows[event->insns[i]] - 1)->counters;
    struct account *account = top_account(keeper, event->stack);
    tf_simulator_run(keeper->simulator, event, &account->counters, rows);
    if (tf_simulator_awaits_target(keeper->simulator, event->thread))
        keeper->branches[event->thread] = (struct open_branch){ hold(account), row };
}

static void simulate(struct bookkeeper *keeper, const struct tf_walk_event *event)
{
    judge_branch(keeper, event);
    if (!event->selected || !event->ninsns) {
        tf_simulator_run(keeper->simulator, event, &keeper->total, NULL);
    } else if (event->insns) {
        simulate_block(keeper, event);
    } else {
        struct account *account = unlogged_account(keeper, event->stack);
        tf_simulator_run(keeper->simulator, event, &account->counters, NULL);
        release(keeper, account);
    }
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    struct bookkeeper *keeper = data;
    if (tr_step_kind(event->step) == TR_STEP_THREAD)
        keeper->thread = event->thread;
    if (keeper->simulator)
        simulate(keeper, event);
    if (keeper->ledger->has_kernel && tf_event_kernel_work(event))
        charge_kernel(keeper, event);
    return true;
}

static bool keep_books(struct bookkeeper *keeper, GError **error)
{
    tf_ledger *ledger = keeper->ledger;
    const tf_profile *profile = ledger->profile;
    uint32_t nthreads = profile->tables->threads->len;
    g_autoptr(tf_simulator) simulator = ledger->has_cycles ? tf_simulator_new(profile) : NULL;
    g_autofree struct open_branch *branches = g_new0(struct open_branch, nthreads);
    g_autofree uint32_t *latest_rows = g_new0(uint32_t, profile->tables->insns->len);
    keeper->simulator = simulator;
    keeper->branches = branches;
    keeper->latest_rows = latest_rows;
    struct tf_observer observer = {
        .visit = visit,
        .leave = leave,
        .needs_sites = true,
        .needs_accesses = simulator,
        .takes_repeats = !simulator,
        .state = !simulator && keeper->others.first_thread ? &keeper->thread : NULL,
        .data = keeper,
    };
    bool done = tf_observe(profile->trace, &profile->selection, &observer, error);
    for (uint32_t thread = 0; thread < nthreads; thread++)
        release(keeper, branches[thread].account);
    ledger->caveat = tf_cycles_caveat(profile, &(tf_costs){ .total = keeper->total });
    return done;
}

tf_ledger *tf_ledger_new(const tf_code_map *map, tf_call_sites *calls, tf_tree *tree,
                         struct tf_other_nodes others, GError **error)
{
    const tf_profile *profile = map->profile;
    g_autoptr(tf_ledger) ledger = g_new(tf_ledger, 1);
    *ledger = (tf_ledger){ .has_kernel = tf_counts_kernel_apart(profile),
                           .has_cycles = tf_cycles_offered(profile),
                           .self = g_new0(struct tf_measures, profile->functions->limit),
                           .inclusive = g_new0(struct tf_measures, profile->functions->limit),
                           .of_nodes = g_array_new(FALSE, TRUE, sizeof(struct tf_measures)),
                           .profile = profile };
    tr_pairs_init(&ledger->insns, sizeof(struct insn_row));
    tr_pairs_init(&ledger->causes, sizeof(struct cause_row));
    struct bookkeeper keeper = { ledger, map, calls, tree, .others = others };
    if ((ledger->has_kernel || ledger->has_cycles) && !keep_books(&keeper, error))
        return NULL;
    g_array_set_size(ledger->of_nodes, tree->nodes.rows->len);
    return g_steal_pointer(&ledger);
}

void tf_ledger_free(tf_ledger *ledger)
{
    if (!ledger)
        return;
    tr_pairs_clear(&ledger->causes);
    tr_pairs_clear(&ledger->insns);
    g_array_unref(ledger->of_nodes);
    g_free(ledger->inclusive);
    g_free(ledger->self);
    g_free(ledger->caveat);
    g_free(ledger);
}

static const struct insn_row *find_insn(const tf_ledger *ledger, uint32_t function, uint32_t index)
{
    static const struct insn_row none;
    uint32_t ordinal = tr_pairs_slot(&ledger->insns, (struct tr_pair){ function, index })->ordinal;
    return ordinal ? insn_row(ledger, ordinal - 1) : &none;
}

struct tf_measures tf_ledger_of_insn(const tf_ledger *ledger, uint32_t function, uint32_t index)
{
    const struct insn_row *row = find_insn(ledger, function, index);
    return measure(ledger, &row->counters, row->kernel);
}

struct tf_measures *tf_ledger_by_insn(const tf_ledger *ledger, const tf_code_map *map)
{
    struct tf_measures *sums = g_new0(struct tf_measures, map->list->len);
    for (guint i = 0; i < ledger->insns.rows->len; i++) {
        const struct insn_row *row = insn_row(ledger, i);
        struct tf_measures cost = measure(ledger, &row->counters, row->kernel);
        tf_measures_add(&sums[row->key.b], &cost);
    }
    return sums;
}

json_t *tf_ledger_causes(const tf_ledger *ledger, uint32_t function, uint32_t index)
{
    uint32_t ordinal = find_insn(ledger, function, index)->first_cause;
    json_t *rows = ordinal ? json_array() : NULL;
    for (const struct cause_row *row; ordinal; ordinal = row->next) {
        row = cause_row(ledger, ordinal - 1);
        json_array_append_new(
            rows, json_pack("[o, o, o]",
                            tf_cell_text(tr_cause_at(ledger->profile->tables, row->key.b)->name),
                            tf_cell_count(row->work.ncalls), tf_cell_count(row->work.ninsns)));
    }
    return rows;
}
