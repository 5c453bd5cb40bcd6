/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between table.c and each format. */
#ifndef FILTER_PRINT_TABLE_FORMAT_H
#define FILTER_PRINT_TABLE_FORMAT_H

#include "table.h"

/* A table as its format sees it: only the columns that are shown. */
struct tf_printer {
    const struct tf_output *output;
    struct tf_column *columns;
    size_t ncolumns;
    uint64_t nrows; /* printed so far */
    void *state;    /* the format's own */
};

struct tf_table_format {
    uint64_t default_top;
    void (*begin)(struct tf_printer *printer);
    void (*row)(struct tf_printer *printer, json_t *const *cells);
    void (*end)(struct tf_printer *printer, uint64_t nomitted); /* may be NULL */
};

extern const struct tf_table_format tf_table_text, tf_table_csv, tf_table_json, tf_table_markdown;

/* What text and Markdown share. */
#define TF_TOP_FOR_PEOPLE 20

static inline bool tf_column_is_text(enum tf_column_kind kind)
{
    return kind == TF_COLUMN_TEXT || kind == TF_COLUMN_NAME;
}

/* For the caller to free. */
char *tf_cell_for_people(const json_t *cell, enum tf_column_kind kind);
void tf_print_omitted(const struct tf_printer *printer, const char *before, uint64_t nomitted);

#endif
