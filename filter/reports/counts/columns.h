/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Groups of columns that several reports have, each with the function that fills it. */
#ifndef FILTER_REPORTS_COUNTS_COLUMNS_H
#define FILTER_REPORTS_COUNTS_COLUMNS_H

#include "filter/print/table.h"
#include "filter/profile/profile.h"

/* clang-format off */
#define TR_PLACE_COLUMNS              \
    { "space", TR_COLUMN_PROCESS },     \
    { "address", TR_COLUMN_NUMBER },  \
    { "module", TR_COLUMN_TEXT },     \
    { "symbol", TR_COLUMN_TEXT }

#define TR_TOTALS_COLUMNS                 \
    { "instructions", TR_COLUMN_COUNT },  \
    { "unlogged", TR_COLUMN_COUNT },      \
    { "total", TR_COLUMN_COUNT }
/* clang-format on */

void tr_table_add_place(struct tr_table *table, const tr_profile *profile, uint32_t insn);
void tr_table_add_totals(struct tr_table *table, const struct tr_totals *totals);

#endif
