/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between table.c and each format. */
#ifndef FILTER_PRINT_TABLE_FORMAT_H
#define FILTER_PRINT_TABLE_FORMAT_H

#include "table.h"

/* The part of a table that its format shows. */
struct tr_sheet {
    const struct tr_output *output;
    struct tr_column *columns;
    size_t ncolumns;
    uint64_t nrows; /* printed so far */
    void *state;    /* the layout's own */
};

struct tr_layout {
    uint64_t default_top;
    void (*begin)(struct tr_sheet *sheet);
    void (*row)(struct tr_sheet *sheet, json_t *const *cells);
    void (*end)(struct tr_sheet *sheet, uint64_t nomitted); /* may be NULL */
};

extern const struct tr_layout tr_layout_text, tr_layout_csv, tr_layout_json;

#endif
