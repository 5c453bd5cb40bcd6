/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints rows as text, CSV or JSON while they are made, so that millions need no memory. */
#ifndef FILTER_PRINT_TABLE_H
#define FILTER_PRINT_TABLE_H

#include "cell.h"
#include "output.h"

enum tr_column_kind {
    TR_COLUMN_TEXT,
    TR_COLUMN_COUNT,  /* as text: to the right, with digits grouped */
    TR_COLUMN_NUMBER, /* as text: to the right, as it is */
    TR_COLUMN_SHARE,  /* a percentage; only in text */
    TR_COLUMN_DETAIL, /* only in CSV and JSON */
    TR_COLUMN_PROCESS,  /* a number; only when several processes are selected */
};

struct tr_column {
    const char *key;
    enum tr_column_kind kind;
};

struct tr_table;

/* Borrows both. A NULL key ends `columns`. */
struct tr_table *tr_table_begin(const struct tr_output *output, const struct tr_column *columns);
/* Whether another row would be shown. Ask before making one. */
bool tr_table_has_room(const struct tr_table *table);
/* Takes the cell for the next column, shown or not. The last column's completes the row. */
void tr_table_add(struct tr_table *table, json_t *cell);
/* Frees the table. `nrows` is how many there were, counting those that found no room. */
void tr_table_end(struct tr_table *table, uint64_t nrows);

#endif
