/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "insn_rows.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "count", TF_COLUMN_COUNT },  { "share", TF_COLUMN_SHARE },      TF_LOCATION_COLUMNS,
    { "bytes", TF_COLUMN_DETAIL }, { "disassembly", TF_COLUMN_TEXT }, { 0 },
};

static void rank_insns(const struct tf_counts *counts, void *shortlist)
{
    for (guint i = 0; i < counts->ran->len; i++) {
        uint32_t insn = tf_counts_ran_at(counts, i);
        tf_insn_rows_add(shortlist, counts,
                         (struct tf_rank){ .cost = counts->insns[insn], .item = insn });
    }
}

static void add_row(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, rank->item);
    tf_table_add(table, tf_cell_count(rank->cost));
    tf_table_add(table, tf_cell_share(rank->cost, tf_total(&profile->counts->totals)));
    tf_table_add_location(table, profile, rank);
    tf_table_add(table, tf_cell_bytes(insn->bytes, insn->nbytes));
    tf_table_add(table, tf_cell_take(tf_disassemble(profile->disassembler, insn, rank->address)));
}

bool tf_report_insns(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    return tf_insn_rows_write(profile, output, columns, rank_insns, add_row, error);
}
