/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/base/ranking.h"
#include "filter/print/table.h"
#include "graph.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "inclusive", TF_COLUMN_COUNT }, { "share", TF_COLUMN_SHARE },
    { "calls", TF_COLUMN_COUNT },     { "caller_module", TF_COLUMN_DETAIL },
    { "caller", TF_COLUMN_NAME },     { "callee_module", TF_COLUMN_DETAIL },
    { "callee", TF_COLUMN_NAME },     { 0 },
};

static void add_function(struct tf_table *table, const tf_profile *profile, uint32_t function)
{
    uint32_t module = tf_function_at(profile->functions, function)->module;
    tf_table_add(table, tf_cell_text(tf_module_name(profile->tables, module)));
    tf_table_add(table, tf_cell_text(tf_function_name(profile->functions, function)));
}

static void add_row(struct tf_table *table, const tf_profile *profile, const tf_graph *graph,
                    const struct tf_arc *arc)
{
    tf_table_add(table, tf_cell_count(arc->inclusive));
    tf_table_add(table, tf_cell_share(arc->inclusive, graph->total));
    tf_table_add(table, tf_cell_count(arc->calls));
    add_function(table, profile, arc->call.caller);
    add_function(table, profile, arc->callee);
}

bool tf_report_calls(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_graph) graph = tf_graph_new(profile, TF_GRAPH_ARCS, error);
    if (!graph)
        return false;
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (uint32_t i = 0; i < graph->arcs.rows->len; i++) {
        const struct tf_arc *arc = tf_arc_at(graph, i);
        struct tf_rank rank = { .cost = arc->inclusive,
                                .address = tf_function_at(profile->functions, arc->callee)->address,
                                .item = i };
        if (arc->call.caller != TR_NONE && tf_graph_shows(graph, profile, arc->callee))
            tf_ranking_add(ranking, rank);
    }
    tf_ranking_sort(ranking);

    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, graph, tf_arc_at(graph, tf_rank_at(ranking, i)->item));
    tf_table_end(table, ranking->len);
    return true;
}
