/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/base/ranking.h"
#include "filter/print/table.h"
#include "graph.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "inclusive", TR_COLUMN_COUNT }, { "share", TR_COLUMN_SHARE },
    { "calls", TR_COLUMN_COUNT },     { "caller_module", TR_COLUMN_DETAIL },
    { "caller", TR_COLUMN_TEXT },     { "callee_module", TR_COLUMN_DETAIL },
    { "callee", TR_COLUMN_TEXT },     { 0 },
};

static void add_function(struct tr_table *table, const tr_profile *profile, uint32_t function)
{
    uint32_t module = tr_function_at(profile->functions, function)->module;
    tr_table_add(table, tr_cell_text(tr_module_name(profile->tables, module)));
    tr_table_add(table, tr_cell_text(tr_function_name(profile->functions, function)));
}

static void add_row(struct tr_table *table, const tr_profile *profile, const tr_graph *graph,
                    const struct tr_arc *arc)
{
    tr_table_add(table, tr_cell_count(arc->inclusive));
    tr_table_add(table, tr_cell_share(arc->inclusive, graph->total));
    tr_table_add(table, tr_cell_count(arc->calls));
    add_function(table, profile, arc->call.caller);
    add_function(table, profile, arc->callee);
}

bool tr_report_calls(const tr_profile *profile, const struct tr_output *output, GError **error)
{
    g_autoptr(tr_graph) graph = tr_graph_new(profile, false, error);
    if (!graph)
        return false;
    g_autoptr(GArray) ranking = tr_ranking_new();
    for (uint32_t i = 0; i < graph->arcs.rows->len; i++) {
        const struct tr_arc *arc = tr_arc_at(graph, i);
        struct tr_rank rank = { .cost = arc->inclusive,
                                .address = tr_function_at(profile->functions, arc->callee)->address,
                                .item = i };
        if (arc->call.caller != TR_NONE && tr_graph_shows(graph, profile, arc->callee))
            tr_ranking_add(ranking, rank);
    }
    tr_ranking_sort(ranking);

    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++)
        add_row(table, profile, graph, tr_arc_at(graph, tr_rank_at(ranking, i)->item));
    tr_table_end(table, ranking->len);
    return true;
}
