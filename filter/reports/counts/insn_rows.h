/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tables whose rows are each an instruction in one process, ranked by a count. */
#ifndef FILTER_REPORTS_COUNTS_INSN_ROWS_H
#define FILTER_REPORTS_COUNTS_INSN_ROWS_H

#include "columns.h"

/*
 * Calls `rank` for each process, with `shortlist` as its data, and leaves those rows that the
 * output has room for. The caller frees `shortlist->ranking`, unless this fails.
 */
bool tf_insn_rows_rank(const tf_profile *profile, const struct tf_output *output,
                       tf_process_visitor *rank, struct tf_shortlist *shortlist, GError **error);
typedef void tf_row_writer(struct tf_table *table, const tf_profile *profile,
                           const struct tf_rank *rank);
/* Ranks the rows, and writes the table. */
bool tf_insn_rows_write(const tf_profile *profile, const struct tf_output *output,
                        const struct tf_column *columns, tf_process_visitor *rank,
                        tf_row_writer *add_row, GError **error);
void tf_insn_rows_add(struct tf_shortlist *shortlist, const struct tf_counts *counts,
                      struct tf_rank rank);

#endif
