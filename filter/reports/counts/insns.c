/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "count", TF_COLUMN_COUNT },  { "share", TF_COLUMN_SHARE },      TF_LOCATION_COLUMNS,
    { "bytes", TF_COLUMN_DETAIL }, { "disassembly", TF_COLUMN_TEXT }, { 0 },
};

static GArray *rank_insns(const struct tf_counts *counts)
{
    const struct tr_tables *tables = counts->tables;
    GArray *ranking = tf_ranking_new();
    for (uint32_t insn = 0; insn < tables->insns->len; insn++) {
        struct tf_rank rank = { .cost = counts->insns[insn],
                                .address = tf_insn_address(tables, tr_insn_at(tables, insn)),
                                .item = insn };
        if (rank.cost)
            tf_ranking_add(ranking, rank);
    }
    tf_ranking_sort(ranking);
    return ranking;
}

static void add_row(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, rank->item);
    tf_table_add(table, tf_cell_count(rank->cost));
    tf_table_add(table, tf_cell_share(rank->cost, tf_total(&profile->counts->totals)));
    tf_table_add_location(table, profile, rank->item);
    tf_table_add(table, tf_cell_bytes(insn->bytes, insn->nbytes));
    tf_table_add(table, tf_cell_take(tf_disassemble(profile->disassembler, insn, rank->address)));
}

bool tf_report_insns(const tf_profile *profile, const struct tf_output *output,
                     GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) ranking = rank_insns(profile->counts);
    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, tf_rank_at(ranking, i));
    tf_table_end(table, ranking->len);
    return true;
}
