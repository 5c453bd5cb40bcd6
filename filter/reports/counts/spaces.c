/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "space", TR_COLUMN_NUMBER },
    { "parent", TR_COLUMN_NUMBER },
    { "pid", TR_COLUMN_NUMBER },
    { "cr3", TR_COLUMN_NUMBER },
    TR_TOTALS_COLUMNS,
    { "program", TR_COLUMN_TEXT },
    { "path", TR_COLUMN_DETAIL },
    { 0 },
};

static void add_row(struct tr_table *table, const tr_profile *profile, uint32_t number)
{
    const struct tr_process *process = tr_process_at(profile->tables, number);
    const struct tr_process_info *info = &profile->processes[number];
    tr_table_add(table, tr_cell_ordinal(number));
    tr_table_add(table, tr_cell_ordinal(process->parent));
    tr_table_add(table, tr_cell_id(process->pid));
    tr_table_add(table, info->exec ? tr_cell_address(info->exec->cr3) : json_null());
    tr_table_add_totals(table, &profile->counts->processes[number]);
    tr_table_add(table, tr_cell_text(tr_base_name(tr_process_program(info))));
    tr_table_add(table, tr_cell_text(tr_process_program(process)));
}

bool tr_report_spaces(const tr_profile *profile, const struct tr_output *output,
                      GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) ranking = tr_ranking_new();
    for (uint32_t process = 0; process < profile->tables->processes->len; process++) {
        struct tr_rank rank = { .cost = tr_total(&profile->counts->processes[process]), .item = process };
        if (tr_selection_has_process(&profile->selection, process))
            tr_ranking_add(ranking, rank);
    }
    tr_ranking_sort(ranking);

    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++)
        add_row(table, profile, tr_rank_at(ranking, i)->item);
    tr_table_end(table, ranking->len);
    return true;
}
