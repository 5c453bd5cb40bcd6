/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "space", TF_COLUMN_NUMBER },
    { "parent", TF_COLUMN_NUMBER },
    { "pid", TF_COLUMN_NUMBER },
    { "cr3", TF_COLUMN_NUMBER },
    TF_TOTALS_COLUMNS,
    { "program", TF_COLUMN_TEXT },
    { "path", TF_COLUMN_DETAIL },
    { "command", TF_COLUMN_TEXT },
    { 0 },
};

static void add_row(struct tf_table *table, const tf_profile *profile, uint32_t number)
{
    const struct tr_process *process = tr_process_at(profile->tables, number);
    const struct tf_process_info *info = &profile->processes[number];
    tf_table_add(table, tf_cell_ordinal(number));
    tf_table_add(table, tf_cell_ordinal(process->parent));
    tf_table_add(table, tf_cell_id(process->pid));
    tf_table_add(table, info->exec ? tf_cell_address(info->exec->cr3) : json_null());
    tf_table_add_totals(table, &profile->counts->processes[number]);
    tf_table_add(table, tf_cell_text(tf_base_name(tf_process_program(info))));
    tf_table_add(table, tf_cell_text(tf_process_program(info)));
    tf_table_add(table, tf_cell_text(info->command));
}

bool tf_report_spaces(const tf_profile *profile, const struct tf_output *output,
                      GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) ranking = tf_ranking_new();
    for (uint32_t process = 0; process < profile->tables->processes->len; process++) {
        struct tf_rank rank = { .cost = tf_total(&profile->counts->processes[process]),
                                .item = process };
        if (tf_selection_has_process(&profile->selection, process))
            tf_ranking_add(ranking, rank);
    }
    tf_ranking_sort(ranking);

    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, tf_rank_at(ranking, i)->item);
    tf_table_end(table, ranking->len);
    return true;
}
