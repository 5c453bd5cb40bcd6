/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "account.h"

#include "common/text.h"
#include "filter/base/short_name.h"
#include "filter/source/source_text.h"

static const char *const explanations[][2] = {
    { "branch", "a branch went different ways" },
    { "unlogged", "unlogged code that starts there differs" },
    { "code", "the same address held different instructions" },
    { "start", "the thread's first selected instructions differ" },
    { "end", "one run has no more, and the other goes on" },
    { "other", "a signal, a fault or what is not selected came between" },
};

/* Takes `value`. */
static void print_line(FILE *file, const char *name, char *value)
{
    g_autofree char *printable = tr_printable(value);
    fprintf(file, "%-8s %s\n", name, g_strchomp(printable));
    g_free(value);
}

static void print_insn(FILE *file, const char *name, const json_t *insn)
{
    const char *module = tf_text_at(insn, "module"), *symbol = tf_text_at(insn, "symbol");
    g_autofree char *shown = tf_short_name(symbol ? symbol : "no symbol", TF_NAME_WIDTH);
    print_line(file, name,
               g_strdup_printf("%s%s%s (%s)  %s", module ? module : "", module ? "+" : "",
                               tf_text_at(insn, "address"), shown,
                               tf_text_at(insn, "disassembly")));
    if (!tf_text_at(insn, "file"))
        return;
    const char *source = tf_text_at(insn, "source");
    g_autofree char *text = tf_source_printable(source ? source : "");
    print_line(file, "",
               g_strdup_printf("%s:%" JSON_INTEGER_FORMAT "  %s", tf_text_at(insn, "file"),
                               tf_number_at(insn, "line"), g_strchug(text)));
}

static void print_stack(const json_t *stack, const struct tf_output *output)
{
    size_t nshown = MIN(json_array_size(stack), tf_table_max_rows(output));
    for (size_t i = 0; i < nshown; i++)
        print_line(output->file, i ? "" : "  stack",
                   tf_short_name(tf_text_at(json_array_get(stack, i), "function"), TF_NAME_WIDTH));
    if (nshown < json_array_size(stack))
        print_line(output->file, "",
                   g_strdup_printf("(%zu more; --top all shows every frame)",
                                   json_array_size(stack) - nshown));
}

static char *describe_course(const json_t *side, bool names_process)
{
    if (!json_is_integer(json_object_get(side, "at")))
        return g_strdup("has no instruction of such a thread");
    g_autofree char *at = tf_grouped(tf_number_at(side, "at"));
    g_autofree char *unlogged = tf_grouped(tf_number_at(side, "unlogged"));
    GString *text = g_string_new(NULL);
    if (names_process) {
        const char *program = tf_text_at(side, "program");
        g_string_printf(text, "space %" JSON_INTEGER_FORMAT " (%s), ", tf_number_at(side, "space"),
                        program ? program : "unknown");
    }
    g_string_append_printf(text, "thread %" JSON_INTEGER_FORMAT " at %s",
                           tf_number_at(side, "thread"), at);
    const json_t *taken = json_object_get(side, "taken");
    if (json_is_boolean(taken))
        g_string_append(text, json_is_true(taken) ? ", taken" : ", not taken");
    if (tf_number_at(side, "unlogged"))
        g_string_append_printf(text, ", %s unlogged", unlogged);
    if (json_is_null(json_object_get(side, "next")))
        g_string_append(text, ", and no more");
    return g_string_free(text, FALSE);
}

static void print_text(const json_t *account, const struct tf_output *output)
{
    const char *kind = tf_text_at(account, "kind");
    if (!kind) {
        fputs("The runs do not diverge.\n", output->file);
        return;
    }
    g_autofree char *at = tf_grouped(tf_number_at(account, "at"));
    for (size_t i = 0; i < G_N_ELEMENTS(explanations); i++)
        if (g_str_equal(kind, explanations[i][0]))
            fprintf(output->file, "The runs diverge at instruction %s: %s.\n", at,
                    explanations[i][1]);
    const json_t *branch = json_object_get(account, "branch");
    if (json_is_object(branch)) {
        fputc('\n', output->file);
        print_insn(output->file, g_str_equal(kind, "branch") ? "branch" : "after", branch);
    }
    for (int i = 0; i < TF_NSIDES; i++) {
        const json_t *side = json_object_get(account, tf_side_names[i]);
        fputc('\n', output->file);
        print_line(output->file, tf_side_names[i], describe_course(side, output->all_processes));
        if (json_is_object(json_object_get(side, "next")))
            print_insn(output->file, "  next", json_object_get(side, "next"));
        print_stack(json_object_get(side, "stack"), output);
    }
    if (g_str_equal(kind, "unlogged"))
        fputs("\nTo see where, record with trrecord --range all; to pass over unlogged code, give "
              "--range text.\n",
              output->file);
}

static void add_values(struct tf_table *table, const json_t *object, const char *const *keys)
{
    for (; *keys; keys++) {
        json_t *value = json_object_get(object, *keys);
        tf_table_add(table, value ? json_incref(value) : json_null());
    }
}

/* A row for each side, or none. */
static void print_rows(const json_t *account, const struct tf_output *output)
{
    static const char *const side_keys[] = { "at", "space", "thread", "taken", "unlogged", NULL };
    static const char *const insn_keys[] = { "address", "module", "symbol", "file", "line", NULL };
    static const struct tf_column columns[] = {
        { .key = "side" },          { .key = "kind" },           { .key = "at" },
        { .key = "space" },         { .key = "thread" },         { .key = "taken" },
        { .key = "unlogged" },      { .key = "branch_address" }, { .key = "branch_module" },
        { .key = "branch_symbol" }, { .key = "branch_file" },    { .key = "branch_line" },
        { .key = "next_address" },  { .key = "next_module" },    { .key = "next_symbol" },
        { .key = "next_file" },     { .key = "next_line" },      { 0 },
    };
    int nrows = tf_text_at(account, "kind") ? TF_NSIDES : 0;
    struct tf_table *table = tf_table_begin(output, columns);
    for (int i = 0; i < nrows; i++) {
        const json_t *side = json_object_get(account, tf_side_names[i]);
        tf_table_add(table, tf_cell_text(tf_side_names[i]));
        tf_table_add(table, tf_cell_text(tf_text_at(account, "kind")));
        add_values(table, side, side_keys);
        add_values(table, json_object_get(account, "branch"), insn_keys);
        add_values(table, json_object_get(side, "next"), insn_keys);
    }
    tf_table_end(table, nrows);
}

void tf_divergence_print(const json_t *account, const struct tf_output *output)
{
    if (output->format == TF_FORMAT_CSV) {
        print_rows(account, output);
    } else if (output->format == TF_FORMAT_JSON) {
        json_dumpf(account, output->file, TF_JSON_FLAGS | JSON_INDENT(2));
        fputc('\n', output->file);
    } else {
        print_text(account, output);
    }
}
