/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "insn_rows.h"

bool tf_insn_rows_rank(const tf_profile *profile, const struct tf_output *output,
                       tf_process_visitor *rank, struct tf_shortlist *shortlist, GError **error)
{
    *shortlist = (struct tf_shortlist){ tf_ranking_new(), .limit = tf_table_max_rows(output) };
    if (!tf_counts_each_process(profile->counts, rank, shortlist, error)) {
        g_array_unref(shortlist->ranking);
        return false;
    }
    tf_ranking_sort(shortlist->ranking);
    return true;
}

bool tf_insn_rows_write(const tf_profile *profile, const struct tf_output *output,
                        const struct tf_column *columns, tf_process_visitor *rank,
                        tf_row_writer *add_row, GError **error)
{
    struct tf_shortlist shortlist;
    if (!tf_insn_rows_rank(profile, output, rank, &shortlist, error))
        return false;
    g_autoptr(GArray) ranking = shortlist.ranking;
    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, profile, tf_rank_at(ranking, i));
    tf_table_end(table, shortlist.nadded);
    return true;
}

void tf_insn_rows_add(struct tf_shortlist *shortlist, const struct tf_counts *counts,
                      struct tf_rank rank)
{
    rank.process = counts->process;
    if (rank.cost >= shortlist->least_cost)
        rank.address = tf_insn_address(counts->tables, tr_insn_at(counts->tables, rank.item));
    tf_shortlist_add(shortlist, rank);
}
