/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Groups of columns that several reports have, each with the function that fills it. */
#ifndef FILTER_REPORTS_COUNTS_COLUMNS_H
#define FILTER_REPORTS_COUNTS_COLUMNS_H

#include "filter/base/ranking.h"
#include "filter/print/table.h"
#include "filter/profile/mode.h"

/* clang-format off */
#define TF_LOCATION_COLUMNS              \
    { "space", TF_COLUMN_PROCESS },   \
    { "address", TF_COLUMN_NUMBER },  \
    { "module", TF_COLUMN_TEXT },     \
    { "symbol", TF_COLUMN_NAME }

#define TF_FUNCTION_COLUMNS           \
    { "address", TF_COLUMN_DETAIL },  \
    { "module", TF_COLUMN_TEXT },     \
    { "function", TF_COLUMN_NAME }

#define TF_TOTALS_COLUMNS                 \
    { "instructions", TF_COLUMN_COUNT },  \
    { "unlogged", TF_COLUMN_COUNT },      \
    { "total", TF_COLUMN_COUNT }
/* clang-format on */

/* For the `more` of a table, if tf_counts_kernel_apart(): the kernel's work that a row caused. */
static inline struct tf_column tf_kernel_column(const struct tf_output *output)
{
    return (struct tf_column){ tf_format_is_for_people(output->format) ? "kernel"
                                                                       : "kernel_instructions",
                               TF_COLUMN_COUNT };
}

/* The rank's item is an instruction. */
void tf_table_add_location(struct tf_table *table, const tf_profile *profile,
                           const struct tf_rank *rank);
void tf_table_add_function(struct tf_table *table, const tf_profile *profile, uint32_t number);
void tf_table_add_totals(struct tf_table *table, const struct tr_totals *totals);

#endif
