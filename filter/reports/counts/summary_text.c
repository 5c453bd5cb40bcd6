/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The summary for people. */
#include <string.h>

#include "common/text.h"
#include "filter/print/markdown.h"
#include "summary.h"

static void print_line(const struct tf_output *output, const char *name, const char *value)
{
    bool is_markdown = output->format == TF_FORMAT_MARKDOWN;
    g_autofree char *text = is_markdown ? tf_markdown_cell(value) : tr_printable(value);
    fprintf(output->file, is_markdown ? "| %s | %s |\n" : "%-15s %s\n", name, text);
}

static void print_count(const struct tf_output *output, const char *name, int64_t count, int width)
{
    g_autofree char *number = tf_grouped(count);
    if (output->format == TF_FORMAT_MARKDOWN)
        fprintf(output->file, "| %s | %s |\n", name, number);
    else
        fprintf(output->file, "%-15s %*s\n", name, width, number);
}

static void print_list(const struct tf_output *output, const char *name, const json_t *words,
                       bool quotes)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(words); i++) {
        g_autofree char *word = tf_cell_printable(json_array_get(words, i));
        g_autofree char *quoted = quotes ? tr_shell_word(word) : g_strdup(word);
        g_string_append_printf(line, "%s%s", i ? " " : "", quoted);
    }
    if (line->len)
        print_line(output, name, line->str);
}

static void print_words(const struct tf_output *output, const json_t *summary, const char *key)
{
    print_list(output, key, json_object_get(summary, key), true);
}

static void print_selection(const struct tf_output *output, const json_t *summary)
{
    print_list(output, "selection", json_object_get(summary, "selection"), false);
}

void tf_summary_print_words(FILE *file, const char *name, const json_t *words)
{
    print_list(&(struct tf_output){ .file = file }, name, words, true);
}

void tf_summary_print_selection(FILE *file, const json_t *summary)
{
    print_selection(&(struct tf_output){ .file = file }, summary);
}

static const struct {
    const char *key, *name;
    bool is_brief;
} totals[] = {
    { "instructions", "instructions", true },
    { "unlogged", "unlogged", true },
    { "total", "total", true },
    { "rep_iterations", "REP iterations", true },
    { "kernel_instructions", "in the kernel", true },
    { "kernel_extra_ticks", "its extra ticks", false },
    { "system_calls", "system calls", false },
    { "cycles", "cycles", true },
};

static void print_totals(const struct tf_output *output, const json_t *summary)
{
    json_int_t largest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        largest = MAX(largest, tf_number_at(summary, totals[i].key));
    g_autofree char *widest = tf_grouped(largest);
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        if (json_is_integer(json_object_get(summary, totals[i].key)) &&
            (totals[i].is_brief || !output->brief))
            print_count(output, totals[i].name, tf_number_at(summary, totals[i].key),
                        (int)strlen(widest));
}

static bool is_total(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        if (g_str_equal(key, totals[i].key))
            return true;
    return false;
}

/* The counts that only some runs have follow "warnings". */
static void print_group_counts(const struct tf_output *output, const json_t *summary)
{
    json_t *object = (json_t *)summary;
    void *at = json_object_iter_at(object, "warnings");
    while (at && (at = json_object_iter_next(object, at))) {
        json_int_t count = json_integer_value(json_object_iter_value(at));
        if (count && !is_total(json_object_iter_key(at)))
            print_count(output, json_object_iter_key(at), count, 0);
    }
}

static char *describe_ending(const json_t *summary)
{
    int signal = (int)tf_number_at(summary, "signal");
    if (!json_is_true(json_object_get(summary, "complete")))
        return g_strdup("incomplete");
    if (signal)
        return g_strdup_printf("killed by signal %d (%s)", signal, g_strsignal(signal));
    if (json_is_null(json_object_get(summary, "exit_status")))
        return g_strdup("exit status unknown");
    return g_strdup_printf("exit status %d", (int)tf_number_at(summary, "exit_status"));
}

static void print_setup(const struct tf_output *output, const json_t *summary)
{
    static const char *const keys[] = { TF_GUEST_KEYS, TF_ORIGIN_KEYS };
    if (tf_text_at(summary, "execution"))
        print_line(output, "execution", tf_text_at(summary, "execution"));
    print_words(output, summary, "ranges");
    print_words(output, summary, "env");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (tf_text_at(summary, keys[i]))
            print_line(output, keys[i], tf_text_at(summary, keys[i]));

    const json_t *inputs = json_object_get(summary, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        const char *hash = tf_text_at(input, "sha256");
        g_autofree char *line =
            g_strdup_printf("%.16s  %s", hash ? hash : "-", tf_text_at(input, "path"));
        print_line(output, "input", line);
    }
}

void tf_summary_print(const json_t *summary, const struct tf_output *output)
{
    g_autofree char *ending = describe_ending(summary);
    if (output->format == TF_FORMAT_MARKDOWN)
        fputs("| summary | value |\n|---|---|\n", output->file);
    print_words(output, summary, "command");
    print_line(output, "ending", ending);
    print_selection(output, summary);
    print_totals(output, summary);
    print_group_counts(output, summary);
    if (!output->brief)
        print_setup(output, summary);
    const json_t *warnings = json_object_get(summary, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        print_line(output, "warning", json_string_value(json_array_get(warnings, i)));
}
