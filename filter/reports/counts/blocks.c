/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/basic_blocks.h"

#include "insn_rows.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "instructions", TF_COLUMN_COUNT }, { "share", TF_COLUMN_SHARE }, { "count", TF_COLUMN_COUNT },
    { "length", TF_COLUMN_COUNT },       TF_LOCATION_COLUMNS,          { 0 },
};

/* A rank's detail is the block's length. */
static void rank_basic_blocks(const struct tf_counts *counts, void *shortlist)
{
    g_autoptr(tf_basic_blocks) basic_blocks = tf_basic_blocks_new(counts);
    for (uint32_t i = 0; i < basic_blocks->list->len; i++) {
        const struct tf_basic_block *block =
            &g_array_index(basic_blocks->list, struct tf_basic_block, i);
        tf_insn_rows_add(shortlist, counts,
                         (struct tf_rank){ .cost = counts->insns[block->first] * block->length,
                                           .item = block->first,
                                           .detail = block->length });
    }
}

static void add_row(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank)
{
    tf_table_add(table, tf_cell_count(rank->cost));
    tf_table_add(table, tf_cell_share(rank->cost, tf_total(&profile->counts->totals)));
    tf_table_add(table, tf_cell_count(rank->cost / rank->detail));
    tf_table_add(table, tf_cell_count(rank->detail));
    tf_table_add_location(table, profile, rank);
}

bool tf_report_blocks(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    return tf_insn_rows_write(profile, output, columns, rank_basic_blocks, add_row, error);
}
