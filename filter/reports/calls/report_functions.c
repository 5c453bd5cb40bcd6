/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/base/ranking.h"
#include "filter/cost/shown.h"
#include "filter/profile/naming.h"
#include "filter/reports/counts/columns.h"
#include "graph.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "self", TF_COLUMN_COUNT },  { "share", TF_COLUMN_SHARE }, { "inclusive", TF_COLUMN_COUNT },
    { "calls", TF_COLUMN_COUNT }, TF_FUNCTION_COLUMNS,          { 0 },
};

static void add_row(struct tf_table *table, const tf_profile *profile, const tf_graph *graph,
                    const tf_costs *costs, uint32_t number)
{
    const struct tf_function_cost *cost = &graph->costs[number];
    tf_table_add(table, tf_cell_count(cost->self));
    tf_table_add(table, tf_cell_share(cost->self, graph->total));
    tf_table_add(table, tf_cell_count(cost->inclusive));
    tf_table_add(table, tf_cell_count(cost->calls));
    tf_table_add_function(table, profile, number);
    if (tf_counts_kernel_apart(profile))
        tf_table_add(table, tf_cell_count(cost->kernel));
    if (!costs)
        return;
    tf_table_add(table, tf_cell_count(tf_cycles(costs, &costs->self[number])));
    tf_table_add(table, tf_cell_count(tf_cycles(costs, &costs->inclusive[number])));
}

void tf_suggest_names(const tf_profile *profile, const tf_graph *graph)
{
    g_autofree uint64_t *nameless = tf_nameless_costs_new(profile);
    for (uint32_t i = TF_UNLOGGED + 1; i < profile->functions->list->len; i++) {
        const struct tf_function *function = tf_function_at(profile->functions, i);
        if (function->symbol == TR_NONE)
            tf_nameless_costs_add(profile, nameless, function->module, graph->costs[i].self);
    }
    tf_nameless_costs_advise(profile, nameless, graph->total);
}

bool tf_report_functions(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    if (tf_shows_inlines(profile->options))
        return tf_report_inlines(profile, output, error);
    g_autoptr(tf_graph) graph = tf_graph_new(profile, TF_GRAPH_COSTS, error);
    g_autoptr(tf_costs) costs = NULL;
    if (!graph || (tf_cycles_asked(profile->options) &&
                   !tf_costs_for_report(profile, TF_COSTS_FUNCTIONS, &costs, error)))
        return false;
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (uint32_t i = 0; i < profile->functions->list->len; i++) {
        struct tf_rank rank = { .cost = costs ? tf_cycles(costs, &costs->self[i])
                                              : graph->costs[i].self,
                                .address = tf_function_at(profile->functions, i)->address,
                                .item = i };
        if (tf_graph_shows(graph, profile, i))
            tf_ranking_add(ranking, rank);
    }
    tf_ranking_sort(ranking);

    struct tf_column more[] = { tf_kernel_column(output),
                                { costs ? "cycles" : NULL, TF_COLUMN_COUNT },
                                { "inclusive_cycles", TF_COLUMN_COUNT },
                                { 0 } };
    struct tf_table *table =
        tf_table_begin_with(output, columns, more + !tf_counts_kernel_apart(profile));
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, graph, costs, tf_rank_at(ranking, i)->item);
    tf_table_end(table, ranking->len);
    tf_suggest_names(profile, graph);
    return true;
}
