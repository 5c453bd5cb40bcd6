/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * lcov 2 refuses a record in which a function, its lines and their branches disagree on whether
 * they ran. lcov 1 misreads a function's last line, so we give none, and lcov 2 takes each
 * function to last until the next begins.
 */
#include "lcov_record.h"

#include <inttypes.h>
#include <string.h>

#include "common/demangle.h"
#include "common/text.h"

struct record {
    GString *functions, *branches, *lines;
    struct {
        unsigned found, hit;
    } nfunctions, nbranches, nlines;
    GHashTable *names;
    /* Whether the last function never ran. With --demangle-cpp, lcov passes over lambdas. */
    bool is_in_idle, is_in_idle_if_demangled;
};

/* lcov knows a function by its name alone, which ends at a comma. */
static void add_function(struct record *record, uint32_t line, const char *given, uint64_t calls)
{
    char *name = g_strdelimit(tr_printable(given), ",", '_');
    while (g_hash_table_contains(record->names, name)) {
        g_autofree char *taken = name;
        name = g_strdup_printf("%s (line %" PRIu32 ")", taken, line);
    }
    g_hash_table_add(record->names, name);
    g_string_append_printf(record->functions, "FN:%" PRIu32 ",%s\nFNDA:%" PRIu64 ",%s\n", line,
                           name, calls, name);
    record->nfunctions.found++;
    record->nfunctions.hit += calls > 0;
}

static bool is_lambda(const char *name)
{
    g_autofree char *demangled = tr_demangle(name);
    return strstr(demangled, "{lambda(");
}

/* Those that start on one line, which lcov takes for one. Returns their calls. */
static uint64_t add_functions(struct record *record, const GArray *functions, guint *next,
                              uint32_t line)
{
    uint64_t calls = 0;
    bool are_lambdas = true;
    guint first = *next;
    for (; *next < functions->len; ++*next) {
        const struct tf_covered_function *function =
            &g_array_index(functions, struct tf_covered_function, *next);
        if (function->line.number != line)
            break;
        add_function(record, line, function->name, function->calls);
        calls += function->calls;
        are_lambdas = are_lambdas && is_lambda(function->name);
    }
    if (*next > first)
        record->is_in_idle = !calls;
    if (!are_lambdas)
        record->is_in_idle_if_demangled = !calls;
    return calls;
}

/* Only a function that starts here keeps this line from being taken for the idle one's. */
static void end_idle_function(struct record *record, const struct tf_covered_line *line)
{
    g_autofree char *name = g_strdup_printf("(code at line %" PRIu32 ")", line->number);
    add_function(record, line->number, name, line->executions);
    record->is_in_idle = record->is_in_idle_if_demangled = false;
}

static void add_branch(struct record *record, uint32_t line, guint index,
                       struct tf_covered_branch branch)
{
    const uint64_t ways[] = { branch.not_taken, branch.taken };
    for (size_t way = 0; way < G_N_ELEMENTS(ways); way++) {
        g_string_append_printf(record->branches, "BRDA:%" PRIu32 ",%u,%zu,", line, index, way);
        if (branch.taken || branch.not_taken)
            g_string_append_printf(record->branches, "%" PRIu64 "\n", ways[way]);
        else
            g_string_append(record->branches, "-\n");
        record->nbranches.found++;
        record->nbranches.hit += ways[way] > 0;
    }
}

static void add_line(struct record *record, const struct tf_covered_line *line)
{
    if (line->executions && (record->is_in_idle || record->is_in_idle_if_demangled))
        end_idle_function(record, line);
    struct tf_covered_branch sum = tf_covered_line_branches(line);
    /* A line may run without any of its branches, as when they are an exception's clean-up. */
    if (line->branches && (!line->executions || sum.taken || sum.not_taken))
        for (guint i = 0; i < line->branches->len; i++)
            add_branch(record, line->number, i,
                       g_array_index(line->branches, struct tf_covered_branch, i));
    g_string_append_printf(record->lines, "DA:%" PRIu32 ",%" PRIu64 "\n", line->number,
                           line->executions);
    record->nlines.found++;
    record->nlines.hit += line->executions > 0;
}

/* As with gcov, a function's first line has its calls, unless code of that line ran. */
static void add_all(struct record *record, const struct tf_covered_file *file,
                    const GArray *functions, uint32_t last_line)
{
    for (guint i = 0, next = 0; i < file->lines->len || next < functions->len;) {
        struct tf_covered_line line = { .number = UINT32_MAX };
        if (next < functions->len)
            line.number = g_array_index(functions, struct tf_covered_function, next).line.number;
        if (i < file->lines->len && tf_covered_line_at(file, i)->number <= line.number)
            line = *tf_covered_line_at(file, i++);
        if (line.number > last_line)
            break;
        uint64_t calls = add_functions(record, functions, &next, line.number);
        if (!line.executions)
            line.executions = calls;
        add_line(record, &line);
    }
}

void tf_lcov_write_record(const char *path, const struct tf_covered_file *file,
                          const GArray *functions, uint32_t last_line, FILE *out)
{
    g_autoptr(GString) function_text = g_string_new(NULL);
    g_autoptr(GString) branch_text = g_string_new(NULL);
    g_autoptr(GString) line_text = g_string_new(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct record record = { function_text, branch_text, line_text, .names = names };
    add_all(&record, file, functions, last_line);
    if (!record.nlines.found)
        return;
    g_autofree char *one_line = g_strdelimit(g_strdup(path), "\r\n", '?');
    fprintf(out, "TN:\nSF:%s\n", one_line);
    fprintf(out, "%sFNF:%u\nFNH:%u\n", function_text->str, record.nfunctions.found,
            record.nfunctions.hit);
    fprintf(out, "%sBRF:%u\nBRH:%u\n", branch_text->str, record.nbranches.found,
            record.nbranches.hit);
    fprintf(out, "%sLF:%u\nLH:%u\nend_of_record\n", line_text->str, record.nlines.found,
            record.nlines.hit);
}
