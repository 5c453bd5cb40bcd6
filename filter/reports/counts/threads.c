/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "thread", TF_COLUMN_NUMBER }, { "space", TF_COLUMN_NUMBER },
    { "tid", TF_COLUMN_NUMBER },    TF_TOTALS_COLUMNS,
    { "name", TF_COLUMN_TEXT },     { 0 },
};

static void add_row(struct tf_table *table, const tf_profile *profile, uint32_t number,
                    const char **names)
{
    const struct tr_thread *thread = tr_thread_at(profile->tables, number);
    tf_table_add(table, tf_cell_ordinal(number));
    tf_table_add(table, tf_cell_ordinal(thread->process));
    tf_table_add(table, tf_cell_id(thread->tid));
    tf_table_add_totals(table, &profile->counts->threads[number]);
    tf_table_add(table, tf_cell_text(names[number]));
}

bool tf_report_threads(const tf_profile *profile, const struct tf_output *output,
                       GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (uint32_t i = 0; i < profile->tables->threads->len; i++) {
        struct tf_rank rank = { .cost = tf_total(&profile->counts->threads[i]), .item = i };
        if (tf_selection_has_thread(&profile->selection, profile->tables, i))
            tf_ranking_add(ranking, rank);
    }
    tf_ranking_sort(ranking);

    g_autofree const char **names = tf_thread_names_new(profile->tables);
    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, tf_rank_at(ranking, i)->item, names);
    tf_table_end(table, ranking->len);
    return true;
}
