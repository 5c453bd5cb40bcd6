/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/labels.h"

#include "common/text.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "count", TR_COLUMN_COUNT },
    { "space", TR_COLUMN_PROCESS },
    { "address", TR_COLUMN_NUMBER },
    { "module", TR_COLUMN_TEXT },
    { "label", TR_COLUMN_TEXT },
    { "function", TR_COLUMN_TEXT },
    { 0 },
};

static void add_row(struct tr_table *table, const tr_profile *profile, const struct tr_rank *rank)
{
    const struct tr_symbol *symbol = tr_symbol_at(profile->tables, rank->item);
    uint32_t function = symbol->owner == TR_NONE ? rank->item : symbol->owner;
    tr_table_add(table, tr_cell_count(rank->cost));
    tr_table_add(table, tr_cell_ordinal(rank->process));
    tr_table_add(table, tr_cell_address(symbol->address));
    tr_table_add(table, tr_cell_text(tr_module_name(profile->tables, symbol->module)));
    tr_table_add(table, tr_cell_text(tr_names_symbol(profile->names, rank->item)));
    tr_table_add(table, tr_cell_text(tr_names_symbol(profile->names, function)));
}

bool tr_report_labels(const tr_profile *profile, const struct tr_output *output, GError **error)
{
    enum tr_labels_kept kept = tr_labels_kept(profile);
    if (kept != TR_LABELS_ALL)
        tr_say("the program has no .L labels: to keep them, build with -Wa,-L and do not strip%s",
               kept == TR_LABELS_NONE ? "; showing blocks instead" : "");
    if (kept == TR_LABELS_NONE)
        return tr_report_blocks(profile, output, error);

    g_autoptr(GArray) ranking = tr_labels_rank(profile, error);
    if (!ranking)
        return false;
    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++)
        add_row(table, profile, tr_rank_at(ranking, i));
    tr_table_end(table, ranking->len);
    return true;
}
