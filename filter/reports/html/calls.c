/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page's functions, the calls between them, and its flame graph. */
#include "parts.h"

/* The narrowest stacks go first when there are more than this. */
#define MAX_FLAME_NODES 20000

/* By function number, with null for those that have no row. */
static json_t *list_functions(const tr_profile *profile, const tr_graph *graph)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < profile->functions->list->len; i++) {
        const struct tr_function_cost *cost = &graph->costs[i];
        uint32_t module = tr_function_at(profile->functions, i)->module;
        json_array_append_new(
            rows,
            !(cost->inclusive || cost->calls)
                ? json_null()
                : json_pack("{s:o, s:o, s:o, s:o, s:o, s:b}", "name",
                            tr_cell_text(tr_function_name(profile->functions, i)), "module",
                            tr_cell_text(tr_module_name(profile->tables, module)), "self",
                            tr_cell_count(cost->self), "inclusive", tr_cell_count(cost->inclusive),
                            "calls", tr_cell_count(cost->calls), "shown",
                            tr_graph_shows(graph, profile, i)));
    }
    return rows;
}

/* [caller, callee, calls, inclusive] */
static json_t *list_calls(const tr_profile *profile, const tr_graph *graph)
{
    json_t *rows = json_array();
    for (uint32_t i = 0; i < graph->arcs.rows->len; i++) {
        const struct tr_arc *arc = tr_arc_at(graph, i);
        if (arc->call.caller != TR_NONE && tr_graph_shows(graph, profile, arc->callee))
            json_array_append_new(rows, json_pack("[i, i, o, o]", arc->call.caller, arc->callee,
                                                  tr_cell_count(arc->calls),
                                                  tr_cell_count(arc->inclusive)));
    }
    return rows;
}

static uint64_t *sum_subtrees(const tr_tree *tree)
{
    uint64_t *totals = g_new0(uint64_t, tree->nodes.rows->len);
    for (uint32_t i = tree->nodes.rows->len; i-- > 0;) {
        const struct tr_node *node = tr_node_at(tree, i);
        totals[i] += node->self;
        if (node->parent != TR_NONE)
            totals[node->parent] += totals[i];
    }
    return totals;
}

/* A node must cost more than this to be shown. */
static uint64_t find_threshold(const uint64_t *totals, uint32_t nnodes)
{
    for (uint64_t threshold = 0;; threshold += threshold / 2 + 1) {
        uint32_t nshown = 0;
        for (uint32_t i = 0; i < nnodes; i++)
            nshown += totals[i] > threshold;
        if (nshown <= MAX_FLAME_NODES)
            return threshold;
    }
}

/* [parent, function, total, self], where the parent is an earlier row or -1. */
static json_t *list_nodes(const tr_tree *tree)
{
    uint32_t nnodes = tree->nodes.rows->len;
    g_autofree uint64_t *totals = sum_subtrees(tree);
    g_autofree int *row_of = g_new(int, nnodes);
    uint64_t threshold = find_threshold(totals, nnodes);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < nnodes; i++) {
        const struct tr_node *node = tr_node_at(tree, i);
        row_of[i] = (int)json_array_size(rows);
        if (totals[i] > threshold)
            json_array_append_new(
                rows,
                json_pack("[i, i, o, o]", node->parent == TR_NONE ? -1 : row_of[node->parent],
                          node->function, tr_cell_count(totals[i]), tr_cell_count(node->self)));
    }
    return rows;
}

void tr_html_add_calls(json_t *side, const tr_profile *profile, const tr_survey *survey)
{
    json_object_set_new(side, "functions", list_functions(profile, survey->graph));
    json_object_set_new(side, "calls", list_calls(profile, survey->graph));
    json_object_set_new(side, "flame", list_nodes(survey->tree));
}
