/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A diff as text, CSV or JSON. */
#include "filter/print/table.h"
#include "filter/reports/counts/summary.h"
#include "parts.h"

/* clang-format off */
#define CHANGE_COLUMNS                 \
    { "old", TF_COLUMN_COUNT },        \
    { "new", TF_COLUMN_COUNT },        \
    { "change", TF_COLUMN_NUMBER },    \
    { "percent", TF_COLUMN_NUMBER }
/* clang-format on */

static const struct tf_column total_columns[] = { CHANGE_COLUMNS,
                                                  { "count", TF_COLUMN_TEXT },
                                                  { 0 } };
static const struct tf_column function_columns[] = { CHANGE_COLUMNS,
                                                     { "function", TF_COLUMN_NAME },
                                                     { 0 } };

static json_t *copy_at(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return value ? json_incref(value) : json_null();
}

static struct tf_table *begin_text_table(const struct tf_output *output,
                                         const struct tf_column *columns)
{
    fputc('\n', output->file);
    return tf_table_begin(output, columns);
}

static void add_text_row(struct tf_table *table, const json_t *row, const char *name)
{
    const json_t *percent = json_object_get(row, "percent");
    json_int_t change = tf_number_at(row, "change");
    g_autofree char *grouped = tf_grouped(change);
    const char *sign = change > 0 ? "+" : "";
    tf_table_add(table, copy_at(row, "old"));
    tf_table_add(table, copy_at(row, "new"));
    tf_table_add(table, json_sprintf("%s%s", sign, grouped));
    tf_table_add(table, json_is_real(percent)
                            ? json_sprintf("%s%.2f%%", sign, json_real_value(percent))
                            : json_null());
    tf_table_add(table, tf_cell_text(name));
}

static void print_totals(json_t *totals, const struct tf_output *output)
{
    struct tf_table *table = begin_text_table(output, total_columns);
    for (void *at = json_object_iter(totals); at; at = json_object_iter_next(totals, at))
        add_text_row(table, json_object_iter_value(at), json_object_iter_key(at));
    tf_table_end(table, json_object_size(totals));
}

/* Those that changed come first. */
static void print_functions(const json_t *rows, const struct tf_output *output)
{
    size_t nchanged = 0;
    while (tf_number_at(json_array_get(rows, nchanged), "change"))
        nchanged++;
    if (!nchanged) {
        fputs(json_is_null(rows) ? "\nA saved summary has no functions to compare.\n"
                                 : "\nNo function changed.\n",
              output->file);
        return;
    }
    struct tf_table *table = begin_text_table(output, function_columns);
    for (size_t i = 0; i < nchanged && tf_table_has_room(table); i++)
        add_text_row(table, json_array_get(rows, i),
                     tf_text_at(json_array_get(rows, i), "function"));
    tf_table_end(table, nchanged);
}

static void print_inputs(const json_t *rows, const struct tf_output *output)
{
    static const struct tf_column columns[] = {
        { "input", TF_COLUMN_TEXT },
        { "path", TF_COLUMN_TEXT },
        { 0 },
    };
    if (!json_array_size(rows))
        return;
    struct tf_table *table = begin_text_table(output, columns);
    for (size_t i = 0; i < json_array_size(rows) && tf_table_has_room(table); i++) {
        tf_table_add(table, copy_at(json_array_get(rows, i), "change"));
        tf_table_add(table, copy_at(json_array_get(rows, i), "path"));
    }
    tf_table_end(table, json_array_size(rows));
}

static void print_text(const json_t *result, const struct tf_output *output)
{
    const json_t *old = json_object_get(result, "old"), *new = json_object_get(result, "new");
    tf_summary_print_words(output->file, "old", json_object_get(old, "command"));
    tf_summary_print_words(output->file, "new", json_object_get(new, "command"));
    tf_summary_print_selection(output->file, new);
    print_totals(json_object_get(result, "totals"), output);
    print_functions(json_object_get(result, "functions"), output);
    print_inputs(json_object_get(result, "inputs"), output);
    const json_t *warnings = json_object_get(result, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        g_autofree char *text = tf_cell_printable(json_array_get(warnings, i));
        fprintf(output->file, "%swarning: %s\n", i ? "" : "\n", text);
    }
}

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
    { 0 },
};

static void add_csv_row(struct tf_table *table, const char *kind, const char *name,
                        const json_t *row)
{
    tf_table_add(table, tf_cell_text(kind));
    tf_table_add(table, tf_cell_text(name));
    for (const struct tf_column *column = csv_columns + 2; column->key; column++)
        tf_table_add(table, copy_at(row, column->key));
}

static void print_csv(const json_t *result, const struct tf_output *output)
{
    json_t *totals = json_object_get(result, "totals");
    const json_t *functions = json_object_get(result, "functions");
    const json_t *inputs = json_object_get(result, "inputs");
    struct tf_table *table = tf_table_begin(output, csv_columns);
    for (void *at = json_object_iter(totals); at; at = json_object_iter_next(totals, at))
        add_csv_row(table, "summary", json_object_iter_key(at), json_object_iter_value(at));
    for (size_t i = 0; i < json_array_size(functions); i++)
        add_csv_row(table, "function", tf_text_at(json_array_get(functions, i), "function"),
                    json_array_get(functions, i));
    for (size_t i = 0; i < json_array_size(inputs); i++)
        add_csv_row(table, "input", tf_text_at(json_array_get(inputs, i), "path"),
                    json_array_get(inputs, i));
    tf_table_end(table,
                 json_object_size(totals) + json_array_size(functions) + json_array_size(inputs));
}

bool tf_report_diff(const tf_profile *profile, const struct tf_output *output,
                    GError **error G_GNUC_UNUSED)
{
    if (output->format == TF_FORMAT_TEXT) {
        print_text(profile->diff->result, output);
        return true;
    }
    g_autoptr(json_t) result = json_deep_copy(profile->diff->result);
    json_t *functions = json_object_get(result, "functions");
    while (output->top && json_array_size(functions) > output->top)
        json_array_remove(functions, json_array_size(functions) - 1);
    if (output->format == TF_FORMAT_CSV) {
        print_csv(result, output);
    } else {
        json_dumpf(result, output->file, TF_JSON_FLAGS | JSON_INDENT(2));
        fputc('\n', output->file);
    }
    return true;
}
