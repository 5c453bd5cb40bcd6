/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "annotate.h"
#include "common/io.h"
#include "common/source_line.h"
#include "filter/source/coverage.h"
#include "filter/source/source_text.h"

static const struct tf_column columns[] = {
    { "instructions", TF_COLUMN_COUNT }, { "executions", TF_COLUMN_COUNT },
    { "taken", TF_COLUMN_DETAIL },       { "not_taken", TF_COLUMN_DETAIL },
    { "file", TF_COLUMN_DETAIL },        { "line", TF_COLUMN_NUMBER },
    { "source", TF_COLUMN_TEXT },        { 0 },
};

struct file_search {
    const tf_code_map *map;
    const char *name;
    GPtrArray *names; /* of the files passed over */
};

/* If the name is an existing file, it means that file, or a missing one of the same base name. */
static bool is_named(const char *path, void *data)
{
    struct file_search *search = data;
    g_ptr_array_add(search->names, g_path_get_basename(path));
    if (!g_file_test(search->name, G_FILE_TEST_IS_REGULAR))
        return tr_source_file_matches(search->name, path);
    g_autofree char *found = tf_source_find(search->map, path);
    return found ? tr_is_same_file(found, search->name)
                 : g_str_equal(tf_base_name(path), tf_base_name(search->name));
}

static json_t *source_cell(const char *text, const struct tf_covered_line *line, bool for_people)
{
    if (!for_people)
        return tf_cell_text(text);
    g_autofree char *printable = tf_source_printable(text ? text : "");
    struct tf_covered_branch sum =
        line ? tf_covered_line_branches(line) : (struct tf_covered_branch){ 0 };
    if (sum.taken + sum.not_taken == 0)
        return tf_cell_text(printable);
    g_autofree char *taken = tf_describe_taken(sum.taken, sum.taken + sum.not_taken);
    return tf_cell_take(g_strdup_printf("%s  # %s", printable, taken));
}

/* `line` is NULL where there is no code. */
static void add_row(struct tf_table *table, struct tf_line where,
                    const struct tf_covered_line *line, json_t *source)
{
    bool branches = line && line->branches;
    tf_table_add(table, line ? tf_cell_count(line->instructions) : json_null());
    tf_table_add(table, line ? tf_cell_count(line->executions) : json_null());
    tf_table_add(table,
                 branches ? tf_cell_count(tf_covered_line_branches(line).taken) : json_null());
    tf_table_add(table,
                 branches ? tf_cell_count(tf_covered_line_branches(line).not_taken) : json_null());
    tf_table_add(table, tf_cell_text(where.file));
    tf_table_add(table, tf_cell_count(where.number));
    tf_table_add(table, source);
}

/* Returns the number of rows. Past the end of the text, only lines with code get one. */
static uint64_t add_rows(struct tf_table *table, const struct tf_covered_file *file,
                         const GPtrArray *text, const struct tf_code_costs *sums, bool for_people)
{
    uint64_t nrows = 0;
    guint next = 0;
    for (uint64_t number = 1; number <= text->len || next < file->lines->len; number++, nrows++) {
        const struct tf_covered_line *line =
            next < file->lines->len ? tf_covered_line_at(file, next) : NULL;
        if (line && (line->number == number || number > text->len)) {
            number = line->number;
            next++;
        } else {
            line = NULL;
        }
        struct tf_line where = { file->path, number };
        add_row(table, where, line, source_cell(tf_source_line(text, number), line, for_people));
        if (line)
            tf_table_add_counters(table, sums->costs, tf_line_counters(sums, where, NULL));
        else
            tf_table_fill_counters(table, sums->costs, json_null());
    }
    return nrows;
}

static GPtrArray *read_text(tf_code_map *map, const struct tf_covered_file *file, const char *name)
{
    g_autofree char *path = g_file_test(name, G_FILE_TEST_IS_REGULAR)
                                ? g_strdup(name)
                                : tf_source_find(map, file->path);
    if (!path)
        tf_sources_warn(map->sources, "%s was not found; --source-dir DIR says where it is",
                        file->path);
    return tf_source_read(map, file->module, path);
}

static void write_text(tf_code_map *map, const struct tf_covered_file *file, const char *name,
                       const struct tf_code_costs *sums, const struct tf_output *output)
{
    g_autoptr(GPtrArray) text = read_text(map, file, name);
    tf_annotate_heading(map, file->path, file->instructions, output->file);
    struct tf_table *table = tf_cost_table_begin(output, columns, sums->costs);
    tf_table_end(table, add_rows(table, file, text, sums, true));
}

static void write_data(tf_code_map *map, const GArray *files, const char *name,
                       const struct tf_code_costs *sums, const struct tf_output *output)
{
    struct tf_table *table = tf_cost_table_begin(output, columns, sums->costs);
    uint64_t nrows = 0;
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GPtrArray) text = read_text(map, tf_covered_file_at(files, i), name);
        nrows += add_rows(table, tf_covered_file_at(files, i), text, sums, false);
    }
    tf_table_end(table, nrows);
}

/* A library may have a file of the same name. */
static void prefer_those_that_ran(GArray *files)
{
    for (guint i = files->len; i-- > 0 && files->len > 1;)
        if (tf_covered_file_at(files, i)->instructions == 0)
            g_array_remove_index(files, i);
}

GArray *tf_find_files(tf_code_map *map, const char *name, GPtrArray *names)
{
    struct file_search search = { map, name, names };
    GArray *files = tf_coverage_new(map, is_named, &search);
    prefer_those_that_ran(files);
    return files;
}

void tf_annotate_files(tf_code_map *map, const GArray *files, const char *name,
                       const tf_costs *costs, const struct tf_output *output)
{
    struct tf_code_costs sums = tf_costs_by_line(map->profile, costs, map->sources);
    if (output->format != TF_FORMAT_TEXT)
        write_data(map, files, name, &sums, output);
    for (guint i = 0; i < files->len && output->format == TF_FORMAT_TEXT; i++) {
        fputs(i ? "\n" : "", output->file);
        write_text(map, tf_covered_file_at(files, i), name, &sums, output);
    }
    tf_code_costs_clear(&sums);
}
