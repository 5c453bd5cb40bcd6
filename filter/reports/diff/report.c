/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A diff as text, CSV or JSON. */
#include "filter/print/table.h"
#include "filter/reports/counts/summary.h"
#include "parts.h"

/* clang-format off */
#define CHANGE_COLUMNS                 \
    { "old", TR_COLUMN_COUNT },        \
    { "new", TR_COLUMN_COUNT },        \
    { "change", TR_COLUMN_NUMBER },    \
    { "percent", TR_COLUMN_NUMBER }
/* clang-format on */

static const struct tr_column total_columns[] = { CHANGE_COLUMNS,
                                                  { "count", TR_COLUMN_TEXT },
                                                  { 0 } };
static const struct tr_column function_columns[] = { CHANGE_COLUMNS,
                                                     { "function", TR_COLUMN_TEXT },
                                                     { 0 } };

static json_t *copy_at(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return value ? json_incref(value) : json_null();
}

static struct tr_table *begin_text_table(const struct tr_output *output,
                                         const struct tr_column *columns)
{
    fputc('\n', output->file);
    return tr_table_begin(output, columns);
}

static void add_text_row(struct tr_table *table, const json_t *row, const char *name)
{
    const json_t *percent = json_object_get(row, "percent");
    json_int_t change = tr_number_at(row, "change");
    g_autofree char *grouped = tr_grouped(change);
    const char *sign = change > 0 ? "+" : "";
    tr_table_add(table, copy_at(row, "old"));
    tr_table_add(table, copy_at(row, "new"));
    tr_table_add(table, json_sprintf("%s%s", sign, grouped));
    tr_table_add(table, json_is_real(percent)
                            ? json_sprintf("%s%.2f%%", sign, json_real_value(percent))
                            : json_null());
    tr_table_add(table, tr_cell_text(name));
}

static void print_totals(json_t *totals, const struct tr_output *output)
{
    struct tr_table *table = begin_text_table(output, total_columns);
    for (void *at = json_object_iter(totals); at; at = json_object_iter_next(totals, at))
        add_text_row(table, json_object_iter_value(at), json_object_iter_key(at));
    tr_table_end(table, json_object_size(totals));
}

/* Those that changed come first. */
static void print_functions(const json_t *rows, const struct tr_output *output)
{
    size_t nchanged = 0;
    while (tr_number_at(json_array_get(rows, nchanged), "change"))
        nchanged++;
    if (!nchanged) {
        fputs(json_is_null(rows) ? "\nA saved summary has no functions to compare.\n"
                                 : "\nNo function changed.\n",
              output->file);
        return;
    }
    struct tr_table *table = begin_text_table(output, function_columns);
    for (size_t i = 0; i < nchanged && tr_table_has_room(table); i++)
        add_text_row(table, json_array_get(rows, i),
                     tr_text_at(json_array_get(rows, i), "function"));
    tr_table_end(table, nchanged);
}

static void print_inputs(const json_t *rows, const struct tr_output *output)
{
    static const struct tr_column columns[] = {
        { "input", TR_COLUMN_TEXT },
        { "path", TR_COLUMN_TEXT },
        { 0 },
    };
    if (!json_array_size(rows))
        return;
    struct tr_table *table = begin_text_table(output, columns);
    for (size_t i = 0; i < json_array_size(rows) && tr_table_has_room(table); i++) {
        tr_table_add(table, copy_at(json_array_get(rows, i), "change"));
        tr_table_add(table, copy_at(json_array_get(rows, i), "path"));
    }
    tr_table_end(table, json_array_size(rows));
}

static void print_text(const json_t *report, const struct tr_output *output)
{
    const json_t *old = json_object_get(report, "old"), *new = json_object_get(report, "new");
    tr_summary_print_words(output->file, "old", json_object_get(old, "command"));
    tr_summary_print_words(output->file, "new", json_object_get(new, "command"));
    tr_summary_print_selection(output->file, new);
    print_totals(json_object_get(report, "totals"), output);
    print_functions(json_object_get(report, "functions"), output);
    print_inputs(json_object_get(report, "inputs"), output);
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        g_autofree char *text = tr_cell_printable(json_array_get(warnings, i));
        fprintf(output->file, "%swarning: %s\n", i ? "" : "\n", text);
    }
}

static const struct tr_column csv_columns[] = {
    { "kind", TR_COLUMN_TEXT },
    { "name", TR_COLUMN_TEXT },
    { "old", TR_COLUMN_COUNT },
    { "new", TR_COLUMN_COUNT },
    { "change", TR_COLUMN_COUNT },
    { "percent", TR_COLUMN_NUMBER },
    { "old_inclusive", TR_COLUMN_COUNT },
    { "new_inclusive", TR_COLUMN_COUNT },
    { "old_calls", TR_COLUMN_COUNT },
    { "new_calls", TR_COLUMN_COUNT },
    { 0 },
};

static void add_csv_row(struct tr_table *table, const char *kind, const char *name,
                        const json_t *row)
{
    tr_table_add(table, tr_cell_text(kind));
    tr_table_add(table, tr_cell_text(name));
    for (const struct tr_column *column = csv_columns + 2; column->key; column++)
        tr_table_add(table, copy_at(row, column->key));
}

static void print_csv(const json_t *report, const struct tr_output *output)
{
    json_t *totals = json_object_get(report, "totals");
    const json_t *functions = json_object_get(report, "functions");
    const json_t *inputs = json_object_get(report, "inputs");
    struct tr_table *table = tr_table_begin(output, csv_columns);
    for (void *at = json_object_iter(totals); at; at = json_object_iter_next(totals, at))
        add_csv_row(table, "summary", json_object_iter_key(at), json_object_iter_value(at));
    for (size_t i = 0; i < json_array_size(functions); i++)
        add_csv_row(table, "function", tr_text_at(json_array_get(functions, i), "function"),
                    json_array_get(functions, i));
    for (size_t i = 0; i < json_array_size(inputs); i++)
        add_csv_row(table, "input", tr_text_at(json_array_get(inputs, i), "path"),
                    json_array_get(inputs, i));
    tr_table_end(table,
                 json_object_size(totals) + json_array_size(functions) + json_array_size(inputs));
}

bool tr_report_diff(const tr_profile *profile, const struct tr_output *output,
                    GError **error G_GNUC_UNUSED)
{
    if (output->format == TR_FORMAT_TEXT) {
        print_text(profile->diff->report, output);
        return true;
    }
    g_autoptr(json_t) report = json_deep_copy(profile->diff->report);
    json_t *functions = json_object_get(report, "functions");
    while (output->top && json_array_size(functions) > output->top)
        json_array_remove(functions, json_array_size(functions) - 1);
    if (output->format == TR_FORMAT_CSV) {
        print_csv(report, output);
    } else {
        json_dumpf(report, output->file, TR_JSON_FLAGS | JSON_INDENT(2));
        fputc('\n', output->file);
    }
    return true;
}
