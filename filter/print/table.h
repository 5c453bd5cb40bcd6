/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints rows in any format while they are made, so that millions need no memory. */
#ifndef FILTER_PRINT_TABLE_H
#define FILTER_PRINT_TABLE_H

#include "cell.h"
#include "output.h"

enum tf_column_kind {
    TF_COLUMN_TEXT,
    TF_COLUMN_NAME,    /* of code; as text: shortened when long */
    TF_COLUMN_COUNT,   /* as text: to the right, with digits grouped */
    TF_COLUMN_NUMBER,  /* as text: to the right, as it is */
    TF_COLUMN_SHARE,   /* a percentage; only in text and Markdown */
    TF_COLUMN_DETAIL,  /* only in CSV and JSON */
    TF_COLUMN_PROCESS, /* a number; only when several processes are selected */
};

struct tf_column {
    const char *key;
    enum tf_column_kind kind;
};

struct tf_table;

/* Borrows both. A NULL key ends `columns`. */
struct tf_table *tf_table_begin(const struct tf_output *output, const struct tf_column *columns);
/*
 * The same, with `more` columns, or NULL, whose cells come last in a row. So they do in CSV and
 * JSON, but people see them with the counts that open it.
 */
struct tf_table *tf_table_begin_with(const struct tf_output *output,
                                     const struct tf_column *columns, const struct tf_column *more);
uint64_t tf_table_max_rows(const struct tf_output *output);
/* Whether another row would be shown. Ask before making one. */
bool tf_table_has_room(const struct tf_table *table);
/* Takes the cell for the next column, shown or not. The last column's completes the row. */
void tf_table_add(struct tf_table *table, json_t *cell);
/* Frees the table. `nrows` is how many there were, counting those that found no room. */
void tf_table_end(struct tf_table *table, uint64_t nrows);

#endif
