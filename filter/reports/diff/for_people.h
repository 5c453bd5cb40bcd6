/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between the files that print a diff. */
#ifndef FILTER_REPORTS_DIFF_FOR_PEOPLE_H
#define FILTER_REPORTS_DIFF_FOR_PEOPLE_H

#include "diff.h"
#include "filter/print/table.h"

/* clang-format off */
#define TF_CHANGE_COLUMNS              \
    { "old", TF_COLUMN_COUNT },        \
    { "new", TF_COLUMN_COUNT },        \
    { "change", TF_COLUMN_NUMBER },    \
    { "percent", TF_COLUMN_NUMBER }
/* clang-format on */

/* As text or Markdown. */
tf_report_writer tf_diff_print;
/* The paired rows of a report, in any format but JSON. */
bool tf_diff_print_table(const tf_profile *profile, const json_t *result,
                         const struct tf_output *output, GError **error);

/* After a blank line. */
struct tf_table *tf_diff_begin_table(const struct tf_output *output,
                                     const struct tf_column *columns);
/* Fills TF_CHANGE_COLUMNS. */
void tf_table_add_change(struct tf_table *table, const json_t *row);
json_t *tf_cell_signed(json_int_t change);

#endif
