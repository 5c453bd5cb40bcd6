/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's functions, the calls between them, and its flame graph. */
#include "filter/base/ranking.h"
#include "filter/reports/calls/prune.h"
#include "parts.h"

/* The narrowest stacks go first when there are more than this. */
#define MAX_FLAME_NODES 20000

static json_t *describe_function(const struct tf_html_side *side, uint32_t number)
{
    const tf_profile *profile = side->profile;
    const tf_ledger *ledger = side->analysis->ledger;
    const struct tf_function *function = tf_function_at(profile->functions, number);
    uint64_t ncalls = side->analysis->graph->costs[number].calls;
    if (!ncalls && !tf_measures_weight(&ledger->inclusive[number], &ledger->total))
        return json_null();
    return json_pack("{s:o, s:o, s:o?, s:o, s:o, s:o, s:b}", "name",
                     tf_cell_text(tf_function_name(profile->functions, number)), "module",
                     tf_cell_text(tf_module_name(profile->tables, function->module)), "address",
                     function->has_address ? tf_cell_address(function->address) : NULL, "self",
                     tf_cell_measures(&ledger->self[number]), "inclusive",
                     tf_cell_measures(&ledger->inclusive[number]), "calls", tf_cell_count(ncalls),
                     "shown", tf_graph_shows(side->analysis->graph, profile, number));
}

/* By function number, with null for those that did not run. */
static json_t *list_functions(const struct tf_html_side *side)
{
    const tf_profile *profile = side->profile;
    json_t *rows = json_array();
    for (uint32_t i = 0; i < profile->functions->list->len; i++)
        json_array_append_new(rows, describe_function(side, i));
    for (uint32_t i = 0; i < profile->tables->insns->len; i++)
        if (tr_insn_at(profile->tables, i)->is_kernel)
            json_object_set(json_array_get(rows, profile->functions->owners[i].function),
                            "isKernel", json_true());
    return rows;
}

/* [caller, callee, calls, of the callee, of the caller], as in struct tf_site_call. */
static json_t *list_calls(const GArray *by_site)
{
    struct tr_pairs sums;
    tr_pairs_init(&sums, sizeof(struct tf_site_call));
    for (guint i = 0; i < by_site->len; i++) {
        const struct tf_site_call *call = &g_array_index(by_site, struct tf_site_call, i);
        uint32_t number = tr_pairs_number(&sums, call->caller, call->callee);
        struct tf_site_call *sum = tr_pairs_row(&sums, struct tf_site_call, number);
        sum->calls += call->calls;
        tf_measures_add(&sum->of_callee, &call->of_callee);
        tf_measures_add(&sum->of_caller, &call->of_caller);
    }
    json_t *rows = json_array();
    for (guint i = 0; i < sums.rows->len; i++) {
        const struct tf_site_call *sum = tr_pairs_row(&sums, struct tf_site_call, i);
        json_array_append_new(
            rows, json_pack("[i, i, o, o, o]", sum->key.a, sum->key.b, tf_cell_count(sum->calls),
                            tf_cell_measures(&sum->of_callee), tf_cell_measures(&sum->of_caller)));
    }
    tr_pairs_clear(&sums);
    return rows;
}

/* A function's number, null for pruned callers, a thread's number and name, or a cause's name. */
static json_t *describe_frame(const struct tf_html_side *side, uint32_t function,
                              const char **names)
{
    struct tf_other_nodes others = side->analysis->others;
    if (function == TF_PRUNED)
        return json_null();
    if (function >= others.first_cause)
        return tf_cell_text(
            tr_cause_at(side->profile->tables, function - others.first_cause)->name);
    if (!others.first_thread || function < others.first_thread)
        return json_integer(function);
    uint32_t thread = function - others.first_thread;
    return json_pack("[o, o]", tf_cell_ordinal(thread), tf_cell_text(names[thread]));
}

static struct tf_measures own_cost(const tf_analysis *analysis, uint32_t node)
{
    struct tf_measures cost = g_array_index(analysis->ledger->of_nodes, struct tf_measures, node);
    cost.of[TF_IN_INSNS] = tf_node_at(analysis->tree, node)->self;
    return cost;
}

/* Adds rows of [parent, frame, total, self]. The parent is an earlier row or -1. */
static void add_flame(struct tf_html_side *side)
{
    const tf_analysis *analysis = side->analysis;
    uint32_t nnodes = analysis->tree->nodes.rows->len;
    g_autofree struct tf_measures *totals = g_new0(struct tf_measures, nnodes);
    g_autofree uint64_t *weights = g_new(uint64_t, nnodes);
    for (uint32_t i = nnodes; i-- > 0;) {
        struct tf_measures own = own_cost(analysis, i);
        tf_measures_add(&totals[i], &own);
        weights[i] = tf_measures_weight(&totals[i], &analysis->ledger->total);
        if (tf_node_at(analysis->tree, i)->parent != TR_NONE)
            tf_measures_add(&totals[tf_node_at(analysis->tree, i)->parent], &totals[i]);
    }
    uint64_t threshold = tf_threshold(weights, nnodes, MAX_FLAME_NODES);
    g_autofree const char **names = tf_thread_names_new(side->profile->tables);
    g_autofree int *row_of = g_new(int, nnodes);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < nnodes; i++) {
        const struct tf_node *node = tf_node_at(analysis->tree, i);
        struct tf_measures own = own_cost(analysis, i);
        row_of[i] = (int)json_array_size(rows);
        if (weights[i] > threshold)
            json_array_append_new(
                rows, json_pack("[i, o, o, o]", node->parent == TR_NONE ? -1 : row_of[node->parent],
                                describe_frame(side, node->function, names),
                                tf_cell_measures(&totals[i]), tf_cell_measures(&own)));
    }
    json_object_set_new(side->data, "flame", rows);
    json_object_set_new(side->data, "flameThreshold", tf_cell_count(threshold));
}

void tf_html_add_calls(struct tf_html_side *side)
{
    json_object_set_new(side->data, "functions", list_functions(side));
    json_object_set_new(side->data, "calls",
                        list_calls(tf_call_sites_list(side->analysis->call_sites)));
    add_flame(side);
    g_autofree char *pruned = tf_tree_describe_pruning(side->analysis->tree);
    if (pruned)
        tf_sources_warn(side->map->sources, "the flame graph has %s", pruned);
}
