/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's functions, the calls between them, and its flame graph. */
#include "filter/base/ranking.h"
#include "parts.h"

/* The narrowest stacks go first when there are more than this. */
#define MAX_FLAME_NODES 20000

/* By function number, with null for those that have no row. */
static json_t *list_functions(const tf_profile *profile, const tf_graph *graph)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < profile->functions->list->len; i++) {
        const struct tf_function_cost *cost = &graph->costs[i];
        uint32_t module = tf_function_at(profile->functions, i)->module;
        json_array_append_new(
            rows,
            !(cost->inclusive || cost->calls)
                ? json_null()
                : json_pack("{s:o, s:o, s:o, s:o, s:o, s:b}", "name",
                            tf_cell_text(tf_function_name(profile->functions, i)), "module",
                            tf_cell_text(tf_module_name(profile->tables, module)), "self",
                            tf_cell_count(cost->self), "inclusive", tf_cell_count(cost->inclusive),
                            "calls", tf_cell_count(cost->calls), "shown",
                            tf_graph_shows(graph, profile, i)));
    }
    return rows;
}

/* [caller, callee, calls, inclusive] */
static json_t *list_calls(const tf_profile *profile, const tf_graph *graph)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < graph->arcs.rows->len; i++) {
        const struct tf_arc *arc = tf_arc_at(graph, i);
        if (arc->call.caller != TR_NONE && tf_graph_shows(graph, profile, arc->callee))
            json_array_append_new(rows, json_pack("[i, i, o, o]", arc->call.caller, arc->callee,
                                                  tf_cell_count(arc->calls),
                                                  tf_cell_count(arc->inclusive)));
    }
    return rows;
}

/* [parent, function, total, self]. The parent is an earlier row or -1, and TF_PRUNED is -1 too. */
static json_t *list_nodes(const tf_tree *tree, const uint64_t *totals, uint64_t threshold)
{
    uint32_t nnodes = tree->nodes.rows->len;
    g_autofree int *row_of = g_new(int, nnodes);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < nnodes; i++) {
        const struct tf_node *node = tf_node_at(tree, i);
        row_of[i] = (int)json_array_size(rows);
        if (totals[i] > threshold)
            json_array_append_new(
                rows,
                json_pack("[i, i, o, o]", node->parent == TR_NONE ? -1 : row_of[node->parent],
                          node->function, tf_cell_count(totals[i]), tf_cell_count(node->self)));
    }
    return rows;
}

void tf_html_add_calls(json_t *side, const tf_profile *profile, const tf_analysis *analysis)
{
    json_object_set_new(side, "functions", list_functions(profile, analysis->graph));
    json_object_set_new(side, "calls", list_calls(profile, analysis->graph));
    g_autofree uint64_t *totals = tf_tree_inclusive(analysis->tree);
    uint64_t threshold = tf_threshold(totals, analysis->tree->nodes.rows->len, MAX_FLAME_NODES);
    json_object_set_new(side, "flame", list_nodes(analysis->tree, totals, threshold));
    json_object_set_new(side, "flameThreshold", tf_cell_count(threshold));
}
