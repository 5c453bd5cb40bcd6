/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A diff as text, or in Markdown as a comment for a pull request. */
#include "for_people.h"

#include "common/text.h"
#include "filter/print/markdown.h"
#include "filter/reports/counts/summary.h"
#include "parts.h"

/* Without --top. GitHub takes a comment of 65,536 characters at most. */
#define NEXPLAINED 20
#define NWARNINGS_IN_COMMENT 20
#define NFUNCTIONS_EXPLAINING 5

static const struct tf_column total_columns[] = { TF_CHANGE_COLUMNS,
                                                  { "count", TF_COLUMN_TEXT },
                                                  { 0 } };
static const struct tf_column function_columns[] = { TF_CHANGE_COLUMNS,
                                                     { "function", TF_COLUMN_NAME },
                                                     { 0 } };

static bool is_markdown(const struct tf_output *output)
{
    return output->format == TF_FORMAT_MARKDOWN;
}

struct tf_table *tf_diff_begin_table(const struct tf_output *output,
                                     const struct tf_column *columns)
{
    fputc('\n', output->file);
    return tf_table_begin(output, columns);
}

json_t *tf_cell_signed(json_int_t change)
{
    g_autofree char *grouped = tf_grouped(change);
    return json_sprintf("%s%s", change > 0 ? "+" : "", grouped);
}

void tf_table_add_change(struct tf_table *table, const json_t *row)
{
    const json_t *percent = json_object_get(row, "percent");
    json_int_t change = tf_number_at(row, "change");
    tf_table_add(table, tf_cell_at(row, "old"));
    tf_table_add(table, tf_cell_at(row, "new"));
    tf_table_add(table, json_is_integer(json_object_get(row, "change")) ? tf_cell_signed(change)
                                                                        : json_null());
    tf_table_add(table, json_is_real(percent) ? json_sprintf("%s%.2f%%", change > 0 ? "+" : "",
                                                             json_real_value(percent))
                                              : json_null());
}

static void print_totals(json_t *totals, const struct tf_output *output)
{
    struct tf_table *table = tf_diff_begin_table(output, total_columns);
    const char *key;
    json_t *row;
    json_object_foreach (totals, key, row) {
        tf_table_add_change(table, row);
        tf_table_add(table, tf_cell_text(key));
    }
    tf_table_end(table, json_object_size(totals));
}

/* Those that changed come first. */
static size_t count_changed(const json_t *rows)
{
    size_t nchanged = 0;
    for (const json_t *row; (row = json_array_get(rows, nchanged)); nchanged++)
        if (json_is_integer(json_object_get(row, "change")) && !tf_number_at(row, "change"))
            break;
    return nchanged;
}

static void print_functions(const json_t *rows, const struct tf_output *output)
{
    size_t nchanged = count_changed(rows);
    if (!nchanged) {
        fputs(json_is_null(rows) ? "\nA saved summary has no functions to compare.\n"
                                 : "\nNo function changed.\n",
              output->file);
        return;
    }
    struct tf_table *table = tf_diff_begin_table(output, function_columns);
    for (size_t i = 0; i < nchanged && tf_table_has_room(table); i++) {
        tf_table_add_change(table, json_array_get(rows, i));
        tf_table_add(table, tf_cell_at(json_array_get(rows, i), "function"));
    }
    tf_table_end(table, nchanged);
}

static size_t count_with_status(const json_t *benchmarks, const char *status)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(benchmarks); i++)
        count += g_str_equal(tf_text_at(json_array_get(benchmarks, i), "status"), status);
    return count;
}

static const json_t *kernel_of(const json_t *benchmark)
{
    return json_object_get(json_object_get(benchmark, "totals"), "kernel_instructions");
}

/* Text lists all, and a comment only those that moved. */
static bool is_shown(const json_t *benchmark, const struct tf_output *output)
{
    return !is_markdown(output) || !g_str_equal(tf_text_at(benchmark, "status"), "same") ||
           tf_number_at(kernel_of(benchmark), "change");
}

static void print_benchmarks(const json_t *result, const struct tf_output *output)
{
    enum { MAX_NROWS_IN_COMMENT = 100 };
    bool of_functions = g_str_equal(tf_text_at(result, "suite"), tf_suite_words[TF_OF_FUNCTIONS]);
    const json_t *rows = json_object_get(result, "benchmarks");
    bool has_kernel = false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        has_kernel |= tf_number_at(kernel_of(json_array_get(rows, i)), "change") != 0;
    const struct tf_column first[] = { TF_CHANGE_COLUMNS, { "kernel", TF_COLUMN_NUMBER } };
    const struct tf_column last[] = {
        { "limit", TF_COLUMN_NUMBER },
        { "status", TF_COLUMN_TEXT },
        { "benchmark", of_functions ? TF_COLUMN_NAME : TF_COLUMN_TEXT },
    };
    g_autoptr(GArray) columns = g_array_new(TRUE, FALSE, sizeof(struct tf_column));
    g_array_append_vals(columns, first, G_N_ELEMENTS(first) - !has_kernel);
    g_array_append_vals(columns, last, G_N_ELEMENTS(last));
    size_t nrows = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        nrows += is_shown(json_array_get(rows, i), output);
    struct tf_output whole = *output;
    whole.top = is_markdown(output) ? MAX(output->top, MAX_NROWS_IN_COMMENT) : TF_ALL_ROWS;
    if (!nrows)
        return;
    struct tf_table *table = tf_diff_begin_table(&whole, (struct tf_column *)columns->data);
    for (size_t i = 0; i < json_array_size(rows) && tf_table_has_room(table); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!is_shown(row, output))
            continue;
        tf_table_add_change(table, row);
        if (has_kernel)
            tf_table_add(table, kernel_of(row)
                                    ? tf_cell_signed(tf_number_at(kernel_of(row), "change"))
                                    : json_null());
        tf_table_add(table, tf_cell_at(row, "limit"));
        tf_table_add(table, tf_cell_at(row, "status"));
        tf_table_add(table, tf_cell_at(row, "name"));
    }
    tf_table_end(table, nrows);
}

static char *quote(const char *text, const struct tf_output *output)
{
    return is_markdown(output) ? tf_markdown_code(text) : tr_printable(text);
}

static void print_explanations(const json_t *benchmarks, const struct tf_output *output)
{
    struct tf_output few = *output;
    few.top = output->top ? output->top : NFUNCTIONS_EXPLAINING;
    uint64_t room = MAX(output->top, NEXPLAINED);
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *row = json_array_get(benchmarks, i);
        const json_t *functions = json_object_get(row, "functions");
        if (!tf_number_at(row, "change") || !json_array_size(functions))
            continue;
        if (!room--) {
            fputs("\n(--top all explains the others too)\n", output->file);
            return;
        }
        g_autofree char *name = quote(tf_text_at(row, "name"), output);
        g_autofree char *growth = tf_diff_describe_growth(row);
        fprintf(output->file, is_markdown(output) ? "\n#### %s %s\n" : "\n%s %s:", name, growth);
        print_functions(functions, &few);
    }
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
    struct tf_table *table = tf_diff_begin_table(output, columns);
    for (size_t i = 0; i < json_array_size(rows) && tf_table_has_room(table); i++) {
        tf_table_add(table, tf_cell_at(json_array_get(rows, i), "change"));
        tf_table_add(table, tf_cell_at(json_array_get(rows, i), "path"));
    }
    tf_table_end(table, json_array_size(rows));
}

static void print_warnings(const json_t *warnings, const struct tf_output *output)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (is_markdown(output) && i == MAX(output->top, NWARNINGS_IN_COMMENT)) {
            fprintf(output->file, "- (%zu more; --top all shows every warning)\n",
                    json_array_size(warnings) - i);
            return;
        }
        g_autofree char *text = quote(json_string_value(json_array_get(warnings, i)), output);
        fprintf(output->file, "%s%s %s\n", i ? "" : "\n",
                is_markdown(output) ? "- **Warning:**" : "warning:", text);
    }
}

static void print_suite_verdict(const json_t *result, enum tf_metric metric, FILE *file)
{
    static const char *const units[TF_METRICS] = { "instructions", "instructions with the kernel's",
                                                   "estimated cycles" };
    static const char *const statuses[] = { "grew", "shrank", "added", "removed", "same" };
    static const char *const phrases[] = { "grew", "shrank", "added", "removed", "did not change" };
    const json_t *rows = json_object_get(result, "benchmarks");
    size_t nover = count_with_status(rows, "over");
    size_t npaired = json_array_size(rows) - count_with_status(rows, "added") -
                     count_with_status(rows, "removed");
    size_t nmoved = npaired - count_with_status(rows, "same");
    fprintf(file, "%zu of %zu benchmark%s %s\n\nIn %s:", nover ? nover : nmoved, npaired,
            npaired == 1 ? "" : "s", nover ? "over the limit" : "moved", units[metric]);
    const char *separator = " ";
    if (nover)
        fprintf(file, " %zu over the limit", nover), separator = ", ";
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        size_t count = count_with_status(rows, statuses[i]);
        if (count)
            fprintf(file, "%s%zu %s", separator, count, phrases[i]), separator = ", ";
    }
    fputs(".\n", file);
}

static void print_verdict(const struct tf_diff *diff, FILE *file)
{
    const json_t *result = diff->result, *over = json_object_get(result, "over_limit");
    fprintf(file, "### %s: ",
            json_is_null(over)   ? "Compared"
            : json_is_true(over) ? "Failed"
                                 : "Passed");
    enum tf_metric metric = tf_diff_settings(&diff->old_options)->metric;
    if (tf_text_at(result, "suite")) {
        print_suite_verdict(result, metric, file);
        return;
    }
    g_autofree char *growth = tf_diff_describe_growth(tf_metric_row(result, metric));
    const char *limit = tf_text_at(result, "limit");
    g_autofree char *quoted = limit ? tf_markdown_code(limit) : NULL;
    fprintf(file, "%s %s%s%s\n", tf_metric_noun(metric), growth, limit ? "; the limit is " : "",
            limit ? quoted : "");
}

static void print_heading(const json_t *result, FILE *file)
{
    const json_t *old = json_object_get(result, "old"), *new = json_object_get(result, "new");
    tf_summary_print_words(file, "old", json_object_get(old, "command"));
    tf_summary_print_words(file, "new", json_object_get(new, "command"));
    tf_summary_print_selection(file, new);
    if (!g_str_equal(tf_text_at(result, "metric"), tf_metric_words[TF_INSTRUCTIONS]))
        fprintf(file, "%-15s %s\n", "metric", tf_text_at(result, "metric"));
}

/* A comment is read from the top and seldom to its end, so its warnings follow the verdict. */
bool tf_diff_print(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    const struct tf_diff *diff = profile->diff;
    const json_t *result = diff->result, *warnings = json_object_get(result, "warnings");
    const char *suite = tf_text_at(result, "suite");
    const json_t *functions = json_object_get(result, "functions");
    if (is_markdown(output)) {
        print_verdict(diff, output->file);
        print_warnings(warnings, output);
    } else {
        print_heading(result, output->file);
    }
    if (!suite || !is_markdown(output))
        print_totals(json_object_get(result, "totals"), output);
    if (suite) {
        print_benchmarks(result, output);
        print_explanations(json_object_get(result, "benchmarks"), output);
    } else if (!tf_text_at(result, "table")) {
        print_functions(functions, output);
    } else if (!tf_diff_print_table(profile, result, output, error)) {
        return false;
    }
    print_inputs(json_object_get(result, "inputs"), output);
    if (!is_markdown(output))
        print_warnings(warnings, output);
    return true;
}
