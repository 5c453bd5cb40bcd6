/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a report on both sides, paired and subtracted. */
#ifndef FILTER_REPORTS_DIFF_TABLES_H
#define FILTER_REPORTS_DIFF_TABLES_H

#include "parts.h"

/* Rows that have the same text under this key are added up. One without it is left out. */
#define TF_ROW_KEY ""

/* Lists of columns end with NULL, and those that a table lacks are passed over. */
struct tf_table_kind {
    const char *report;
    const char *measures[3]; /* the first that both sides have is `old` and `new` */
    const char *keys[4];     /* what tells rows apart, unless they have lines */
    const char *shown[12];   /* for people: other counts, and then labels */
};

/* NULL if its rows cannot be paired. */
const struct tf_table_kind *tf_table_kind(const char *report);
/* Adds `table`, `measure` and `rows` to the result. */
bool tf_diff_add_table(struct tf_comparison *comparison, tf_profile *const *profiles,
                       GError **error);

/* row_keys.c: gives `rows`, which are by side, their TF_ROW_KEY. */
bool tf_rows_add_keys(struct tf_comparison *comparison, tf_profile *const *profiles,
                      const struct tf_table_kind *kind, json_t *const *rows, GError **error);

/* A listing keeps its order, and all its rows. */
static inline bool tf_table_is_listing(const struct tf_table_kind *kind)
{
    return g_str_equal(kind->report, "--annotate");
}

#endif
