/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/base/ranking.h"
#include "filter/print/table.h"
#include "graph.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "self", TR_COLUMN_COUNT },      { "share", TR_COLUMN_SHARE },
    { "inclusive", TR_COLUMN_COUNT }, { "calls", TR_COLUMN_COUNT },
    { "address", TR_COLUMN_DETAIL },  { "module", TR_COLUMN_TEXT },
    { "function", TR_COLUMN_TEXT },   { 0 },
};

static void add_row(struct tr_table *table, const tr_profile *profile, const tr_graph *graph,
                    uint32_t number)
{
    const struct tr_function *function = tr_function_at(profile->functions, number);
    const struct tr_function_cost *cost = &graph->costs[number];
    tr_table_add(table, tr_cell_count(cost->self));
    tr_table_add(table, tr_cell_share(cost->self, graph->total));
    tr_table_add(table, tr_cell_count(cost->inclusive));
    tr_table_add(table, tr_cell_count(cost->calls));
    tr_table_add(table, function->has_address ? tr_cell_address(function->address) : json_null());
    tr_table_add(table, tr_cell_text(tr_module_name(profile->tables, function->module)));
    tr_table_add(table, tr_cell_text(tr_function_name(profile->functions, number)));
}

bool tr_report_functions(const tr_profile *profile, const struct tr_output *output, GError **error)
{
    g_autoptr(tr_graph) graph = tr_graph_new(profile, false, error);
    if (!graph)
        return false;
    g_autoptr(GArray) ranking = tr_ranking_new();
    for (uint32_t i = 0; i < profile->functions->list->len; i++) {
        struct tr_rank rank = { .cost = graph->costs[i].self,
                                .address = tr_function_at(profile->functions, i)->address,
                                .item = i };
        if (tr_graph_shows(graph, profile, i))
            tr_ranking_add(ranking, rank);
    }
    tr_ranking_sort(ranking);

    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++)
        add_row(table, profile, graph, tr_rank_at(ranking, i)->item);
    tr_table_end(table, ranking->len);
    return true;
}
