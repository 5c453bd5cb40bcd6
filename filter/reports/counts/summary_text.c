/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "common/text.h"
#include "summary.h"

static void print_line(FILE *file, const char *name, const char *value)
{
    g_autofree char *printable = tr_printable(value);
    fprintf(file, "%-15s %s\n", name, printable);
}

static void print_list(FILE *file, const char *name, const json_t *words, bool quotes)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(words); i++) {
        g_autofree char *word = tf_cell_printable(json_array_get(words, i));
        g_autofree char *quoted = quotes ? tr_shell_word(word) : g_strdup(word);
        g_string_append_printf(line, "%s%s", i ? " " : "", quoted);
    }
    if (line->len)
        print_line(file, name, line->str);
}

void tf_summary_print_words(FILE *file, const char *name, const json_t *words)
{
    print_list(file, name, words, true);
}

void tf_summary_print_selection(FILE *file, const json_t *summary)
{
    print_list(file, "selection", json_object_get(summary, "selection"), false);
}

static void print_words(FILE *file, const json_t *summary, const char *key)
{
    tf_summary_print_words(file, key, json_object_get(summary, key));
}

static void print_totals(FILE *file, const json_t *summary)
{
    static const struct {
        const char *key, *name;
    } lines[] = {
        { "instructions", "instructions" },
        { "unlogged", "unlogged" },
        { "total", "total" },
        { "rep_iterations", "REP iterations" },
    };
    g_autofree char *widest =
        tf_grouped(MAX(tf_number_at(summary, "total"), tf_number_at(summary, "rep_iterations")));
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autofree char *number = tf_grouped(tf_number_at(summary, lines[i].key));
        g_autofree char *aligned = g_strdup_printf("%*s", (int)strlen(widest), number);
        print_line(file, lines[i].name, aligned);
    }
}

/* The counts that only some runs have follow "warnings". */
static void print_group_counts(FILE *file, const json_t *summary)
{
    json_t *object = (json_t *)summary;
    void *at = json_object_iter_at(object, "warnings");
    while (at && (at = json_object_iter_next(object, at))) {
        const json_t *value = json_object_iter_value(at);
        g_autofree char *number = tf_grouped(json_integer_value(value));
        if (json_integer_value(value))
            print_line(file, json_object_iter_key(at), number);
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

static void print_setup(FILE *file, const json_t *summary)
{
    static const char *const keys[] = { TF_GUEST_KEYS, TF_ORIGIN_KEYS };
    if (tf_text_at(summary, "execution"))
        print_line(file, "execution", tf_text_at(summary, "execution"));
    print_words(file, summary, "ranges");
    print_words(file, summary, "env");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (tf_text_at(summary, keys[i]))
            print_line(file, keys[i], tf_text_at(summary, keys[i]));

    const json_t *inputs = json_object_get(summary, "inputs");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        const char *hash = tf_text_at(input, "sha256");
        g_autofree char *line =
            g_strdup_printf("%.16s  %s", hash ? hash : "-", tf_text_at(input, "path"));
        print_line(file, "input", line);
    }
}

void tf_summary_print(const json_t *summary, bool brief, FILE *file)
{
    g_autofree char *ending = describe_ending(summary);
    print_words(file, summary, "command");
    print_line(file, "ending", ending);
    tf_summary_print_selection(file, summary);
    print_totals(file, summary);
    print_group_counts(file, summary);
    if (!brief)
        print_setup(file, summary);
    const json_t *warnings = json_object_get(summary, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        print_line(file, "warning", json_string_value(json_array_get(warnings, i)));
}
