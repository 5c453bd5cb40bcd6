/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "thread", TR_COLUMN_NUMBER },
    { "space", TR_COLUMN_NUMBER },
    { "tid", TR_COLUMN_NUMBER },
    TR_TOTALS_COLUMNS,
    { 0 },
};

static void add_row(struct tr_table *table, const tr_profile *profile, uint32_t number)
{
    const struct tr_thread *thread = tr_thread_at(profile->tables, number);
    tr_table_add(table, tr_cell_ordinal(number));
    tr_table_add(table, tr_cell_ordinal(thread->process));
    tr_table_add(table, tr_cell_id(thread->tid));
    tr_table_add_totals(table, &profile->counts->threads[number]);
}

bool tr_report_threads(const tr_profile *profile, const struct tr_output *output,
                       GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) ranking = tr_ranking_new();
    for (uint32_t i = 0; i < profile->tables->threads->len; i++) {
        struct tr_rank rank = { .cost = tr_total(&profile->counts->threads[i]), .item = i };
        if (tr_selection_has_thread(&profile->selection, profile->tables, i))
            tr_ranking_add(ranking, rank);
    }
    tr_ranking_sort(ranking);

    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++)
        add_row(table, profile, tr_rank_at(ranking, i)->item);
    tr_table_end(table, ranking->len);
    return true;
}
