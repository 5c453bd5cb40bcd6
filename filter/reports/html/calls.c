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
    const struct tf_function_cost *cost = &side->analysis->graph->costs[number];
    const struct tf_function *function = tf_function_at(profile->functions, number);
    if (!cost->inclusive && !cost->calls)
        return json_null();
    return json_pack("{s:o, s:o, s:o?, s:o, s:o, s:o, s:b}", "name",
                     tf_cell_text(tf_function_name(profile->functions, number)), "module",
                     tf_cell_text(tf_module_name(profile->tables, function->module)), "address",
                     function->has_address ? tf_cell_address(function->address) : NULL, "self",
                     tf_cell_count(cost->self), "inclusive", tf_cell_count(cost->inclusive),
                     "calls", tf_cell_count(cost->calls), "shown",
                     tf_graph_shows(side->analysis->graph, profile, number));
}

/* By function number, with null for those that did not run. */
static json_t *list_functions(const struct tf_html_side *side)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < side->profile->functions->list->len; i++)
        json_array_append_new(rows, describe_function(side, i));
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
        sum->of_callee += call->of_callee;
        sum->of_caller += call->of_caller;
    }
    json_t *rows = json_array();
    for (guint i = 0; i < sums.rows->len; i++) {
        const struct tf_site_call *sum = tr_pairs_row(&sums, struct tf_site_call, i);
        json_array_append_new(
            rows, json_pack("[i, i, o, o, o]", sum->key.a, sum->key.b, tf_cell_count(sum->calls),
                            tf_cell_count(sum->of_callee), tf_cell_count(sum->of_caller)));
    }
    tr_pairs_clear(&sums);
    return rows;
}

/* A function's number, null for pruned callers, or a thread's number and name. */
static json_t *describe_frame(const tf_analysis *analysis, uint32_t function, const char **names)
{
    if (function == TF_PRUNED)
        return json_null();
    if (!analysis->first_thread || function < analysis->first_thread)
        return json_integer(function);
    uint32_t thread = function - analysis->first_thread;
    return json_pack("[o, o]", tf_cell_ordinal(thread), tf_cell_text(names[thread]));
}

/* [parent, frame, total, self]. The parent is an earlier row or -1. */
static json_t *list_nodes(const struct tf_html_side *side, const uint64_t *totals,
                          uint64_t threshold)
{
    const tf_tree *tree = side->analysis->tree;
    g_autofree const char **names = tf_thread_names_new(side->profile->tables);
    g_autofree int *row_of = g_new(int, tree->nodes.rows->len);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < tree->nodes.rows->len; i++) {
        const struct tf_node *node = tf_node_at(tree, i);
        row_of[i] = (int)json_array_size(rows);
        if (totals[i] > threshold)
            json_array_append_new(
                rows, json_pack("[i, o, o, o]", node->parent == TR_NONE ? -1 : row_of[node->parent],
                                describe_frame(side->analysis, node->function, names),
                                tf_cell_count(totals[i]), tf_cell_count(node->self)));
    }
    return rows;
}

void tf_html_add_calls(struct tf_html_side *side)
{
    const tf_tree *tree = side->analysis->tree;
    json_object_set_new(side->data, "functions", list_functions(side));
    json_object_set_new(side->data, "calls",
                        list_calls(tf_call_sites_list(side->analysis->call_sites)));
    g_autofree uint64_t *totals = tf_tree_inclusive(tree);
    uint64_t threshold = tf_threshold(totals, tree->nodes.rows->len, MAX_FLAME_NODES);
    json_object_set_new(side->data, "flame", list_nodes(side, totals, threshold));
    json_object_set_new(side->data, "flameThreshold", tf_cell_count(threshold));
    g_autofree char *pruned = tf_tree_describe_pruning(tree);
    if (pruned)
        tf_sources_warn(side->map->sources, "the flame graph has %s", pruned);
}
