/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a diff: as CSV or JSON here, or for people. */
#include "for_people.h"
#include "tables.h"

static const struct tf_column csv_columns[] = {
    { "kind", TF_COLUMN_TEXT },
    { "name", TF_COLUMN_TEXT },
    { "old", TF_COLUMN_COUNT },
    { "new", TF_COLUMN_COUNT },
    { "change", TF_COLUMN_COUNT },
    { "percent", TF_COLUMN_NUMBER },
    { "old_inclusive", TF_COLUMN_COUNT },
    { "new_inclusive", TF_COLUMN_COUNT },
    { "old_calls", TF_COLUMN_COUNT },
    { "new_calls", TF_COLUMN_COUNT },
    { "status", TF_COLUMN_TEXT },
    { "limit", TF_COLUMN_TEXT },
    { 0 },
};

/* Only a suite has the last two. */
#define NCOLUMNS_OF_TOTAL (G_N_ELEMENTS(csv_columns) - 3)

struct csv {
    struct tf_table *table;
    struct tf_column columns[G_N_ELEMENTS(csv_columns)];
    size_t nrows;
};

static void add_csv_row(struct csv *csv, const char *kind, const char *name, const json_t *row)
{
    tf_table_add(csv->table, tf_cell_text(kind));
    tf_table_add(csv->table, tf_cell_text(name));
    for (const struct tf_column *column = csv->columns + 2; column->key; column++)
        tf_table_add(csv->table, tf_cell_at(row, column->key));
    csv->nrows++;
}

static void add_csv_rows(struct csv *csv, const char *kind, const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_csv_row(csv, kind, tf_text_at(json_array_get(rows, i), key), json_array_get(rows, i));
}

static void print_csv(const json_t *result, const struct tf_output *output)
{
    struct csv csv = { 0 };
    memcpy(csv.columns, csv_columns, sizeof csv_columns);
    if (!tf_text_at(result, "suite"))
        csv.columns[NCOLUMNS_OF_TOTAL].key = NULL;
    csv.table = tf_table_begin(output, csv.columns);
    const char *key;
    json_t *total;
    json_object_foreach (json_object_get(result, "totals"), key, total)
        add_csv_row(&csv, "summary", key, total);
    add_csv_rows(&csv, "function", json_object_get(result, "functions"), "function");
    add_csv_rows(&csv, "input", json_object_get(result, "inputs"), "path");
    add_csv_rows(&csv, "benchmark", json_object_get(result, "benchmarks"), "name");
    tf_table_end(csv.table, csv.nrows);
}

static void shorten(json_t *rows, uint64_t top)
{
    while (top && json_array_size(rows) > top)
        json_array_remove(rows, json_array_size(rows) - 1);
}

bool tf_report_diff(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    if (tf_format_is_for_people(output->format))
        return tf_diff_print(profile, output, error);
    g_autoptr(json_t) result = json_deep_copy(profile->diff->result);
    const json_t *benchmarks = json_object_get(result, "benchmarks");
    shorten(json_object_get(result, "functions"), output->top);
    for (size_t i = 0; i < json_array_size(benchmarks); i++)
        shorten(json_object_get(json_array_get(benchmarks, i), "functions"), output->top);
    const char *table = tf_text_at(result, "table");
    if (table && !tf_table_is_listing(tf_table_kind(table)))
        shorten(json_object_get(result, "rows"), output->top);
    if (table && output->format == TF_FORMAT_CSV)
        return tf_diff_print_table(profile, result, output, error);
    if (output->format == TF_FORMAT_CSV) {
        print_csv(result, output);
    } else {
        json_dumpf(result, output->file, TF_JSON_FLAGS | JSON_INDENT(2));
        fputc('\n', output->file);
    }
    return true;
}
