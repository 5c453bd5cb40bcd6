/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/labels.h"

#include "common/text.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "count", TF_COLUMN_COUNT },
    { "space", TF_COLUMN_PROCESS },
    { "address", TF_COLUMN_NUMBER },
    { "module", TF_COLUMN_TEXT },
    { "label", TF_COLUMN_NAME },
    { "function", TF_COLUMN_NAME },
    { 0 },
};

static void add_row(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank)
{
    const struct tr_symbol *symbol = tr_symbol_at(profile->tables, rank->item);
    uint32_t function = symbol->owner == TR_NONE ? rank->item : symbol->owner;
    tf_table_add(table, tf_cell_count(rank->cost));
    tf_table_add(table, tf_cell_ordinal(rank->process));
    tf_table_add(table, tf_cell_address(symbol->address));
    tf_table_add(table, tf_cell_text(tf_module_name(profile->tables, symbol->module)));
    tf_table_add(table, tf_cell_text(tf_names_symbol(profile->names, rank->item)));
    tf_table_add(table, tf_cell_text(tf_names_symbol(profile->names, function)));
}

bool tf_report_labels(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    enum tf_labels_kept kept = tf_labels_kept(profile);
    if (kept != TF_LABELS_ALL)
        tr_say("the program has no .L labels: to keep them, build with -Wa,-L and do not strip%s",
               kept == TF_LABELS_NONE ? "; showing blocks instead" : "");
    if (kept == TF_LABELS_NONE)
        return tf_report_blocks(profile, output, error);

    g_autoptr(GArray) ranking = tf_labels_rank(profile, error);
    if (!ranking)
        return false;
    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, tf_rank_at(ranking, i));
    tf_table_end(table, ranking->len);
    return true;
}
