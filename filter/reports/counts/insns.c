/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "columns.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "count", TR_COLUMN_COUNT },  { "share", TR_COLUMN_SHARE },      TR_PLACE_COLUMNS,
    { "bytes", TR_COLUMN_DETAIL }, { "disassembly", TR_COLUMN_TEXT }, { 0 },
};

static GArray *rank_insns(const struct tr_counts *counts)
{
    const struct tr_tables *tables = counts->tables;
    GArray *ranking = tr_ranking_new();
    for (uint32_t insn = 0; insn < tables->insns->len; insn++) {
        struct tr_rank rank = { .cost = counts->insns[insn],
                                .address = tr_insn_address(tables, tr_insn_at(tables, insn)),
                                .item = insn };
        if (rank.cost)
            tr_ranking_add(ranking, rank);
    }
    tr_ranking_sort(ranking);
    return ranking;
}

static void add_row(struct tr_table *table, const tr_profile *profile, const struct tr_rank *rank)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, rank->item);
    tr_table_add(table, tr_cell_count(rank->cost));
    tr_table_add(table, tr_cell_share(rank->cost, tr_total(&profile->counts->totals)));
    tr_table_add_place(table, profile, rank->item);
    tr_table_add(table, tr_cell_bytes(insn->bytes, insn->nbytes));
    tr_table_add(table, tr_cell_take(tr_disassemble(profile->disassembler, insn, rank->address)));
}

bool tr_report_insns(const tr_profile *profile, const struct tr_output *output,
                     GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) ranking = rank_insns(profile->counts);
    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++)
        add_row(table, profile, tr_rank_at(ranking, i));
    tr_table_end(table, ranking->len);
    return true;
}
