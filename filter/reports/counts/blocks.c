/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/basic_blocks.h"

#include "columns.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "instructions", TR_COLUMN_COUNT },
    { "share", TR_COLUMN_SHARE },
    { "count", TR_COLUMN_COUNT },
    { "length", TR_COLUMN_COUNT },
    TR_PLACE_COLUMNS,
    { 0 },
};

static GArray *rank_basic_blocks(const struct tr_counts *counts, const GArray *basic_blocks)
{
    GArray *ranking = tr_ranking_new();
    for (uint32_t i = 0; i < basic_blocks->len; i++) {
        const struct tr_basic_block *basic_block = &g_array_index(basic_blocks, struct tr_basic_block, i);
        const struct tr_insn *first = tr_insn_at(counts->tables, basic_block->first);
        struct tr_rank rank = { .cost = counts->insns[basic_block->first] * basic_block->length,
                                .address = tr_insn_address(counts->tables, first),
                                .item = i };
        tr_ranking_add(ranking, rank);
    }
    tr_ranking_sort(ranking);
    return ranking;
}

static void add_row(struct tr_table *table, const tr_profile *profile, const struct tr_basic_block *basic_block)
{
    uint64_t entries = profile->counts->insns[basic_block->first];
    tr_table_add(table, tr_cell_count(entries * basic_block->length));
    tr_table_add(table, tr_cell_share(entries * basic_block->length, tr_total(&profile->counts->totals)));
    tr_table_add(table, tr_cell_count(entries));
    tr_table_add(table, tr_cell_count(basic_block->length));
    tr_table_add_place(table, profile, basic_block->first);
}

bool tr_report_blocks(const tr_profile *profile, const struct tr_output *output,
                      GError **error G_GNUC_UNUSED)
{
    g_autoptr(tr_basic_blocks) basic_blocks = tr_basic_blocks_new(profile->counts);
    g_autoptr(GArray) ranking = rank_basic_blocks(profile->counts, basic_blocks->list);
    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tr_table_has_room(table); i++)
        add_row(table, profile,
                &g_array_index(basic_blocks->list, struct tr_basic_block, tr_rank_at(ranking, i)->item));
    tr_table_end(table, ranking->len);
    return true;
}
