/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/basic_blocks.h"

#include "columns.h"
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "instructions", TF_COLUMN_COUNT }, { "share", TF_COLUMN_SHARE }, { "count", TF_COLUMN_COUNT },
    { "length", TF_COLUMN_COUNT },       TF_LOCATION_COLUMNS,          { 0 },
};

static GArray *rank_basic_blocks(const struct tf_counts *counts, const GArray *basic_blocks)
{
    GArray *ranking = tf_ranking_new();
    for (uint32_t i = 0; i < basic_blocks->len; i++) {
        const struct tf_basic_block *basic_block =
            &g_array_index(basic_blocks, struct tf_basic_block, i);
        const struct tr_insn *first = tr_insn_at(counts->tables, basic_block->first);
        struct tf_rank rank = { .cost = counts->insns[basic_block->first] * basic_block->length,
                                .address = tf_insn_address(counts->tables, first),
                                .item = i };
        tf_ranking_add(ranking, rank);
    }
    tf_ranking_sort(ranking);
    return ranking;
}

static void add_row(struct tf_table *table, const tf_profile *profile,
                    const struct tf_basic_block *basic_block)
{
    uint64_t count = profile->counts->insns[basic_block->first];
    tf_table_add(table, tf_cell_count(count * basic_block->length));
    tf_table_add(table,
                 tf_cell_share(count * basic_block->length, tf_total(&profile->counts->totals)));
    tf_table_add(table, tf_cell_count(count));
    tf_table_add(table, tf_cell_count(basic_block->length));
    tf_table_add_location(table, profile, basic_block->first);
}

bool tf_report_blocks(const tf_profile *profile, const struct tf_output *output,
                      GError **error G_GNUC_UNUSED)
{
    g_autoptr(tf_basic_blocks) basic_blocks = tf_basic_blocks_new(profile->counts);
    g_autoptr(GArray) ranking = rank_basic_blocks(profile->counts, basic_blocks->list);
    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile,
                &g_array_index(basic_blocks->list, struct tf_basic_block,
                               tf_rank_at(ranking, i)->item));
    tf_table_end(table, ranking->len);
    return true;
}
