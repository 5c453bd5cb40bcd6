/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "annotate.h"
#include "common/io.h"
#include "filter/source/coverage.h"
#include "filter/source/source_text.h"

static const struct tr_column columns[] = {
    { "instructions", TR_COLUMN_COUNT }, { "executions", TR_COLUMN_COUNT },
    { "taken", TR_COLUMN_DETAIL },       { "not_taken", TR_COLUMN_DETAIL },
    { "file", TR_COLUMN_DETAIL },        { "line", TR_COLUMN_NUMBER },
    { "source", TR_COLUMN_TEXT },        { 0 },
};

struct search {
    const tr_sites *sites;
    const char *name;
    char *tail;       /* the name without "./" and the like, after a slash */
    GPtrArray *names; /* of the files passed over */
};

/* A name that is a file here means that file, or one of its name that is no longer where it was. */
static bool is_named(const char *path, void *data)
{
    struct search *search = data;
    g_ptr_array_add(search->names, g_path_get_basename(path));
    if (!g_file_test(search->name, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *rooted = g_strconcat("/", path, NULL);
        return g_str_has_suffix(rooted, search->tail);
    }
    g_autofree char *found = tr_source_find(search->sites, path);
    return found ? tr_is_same_file(found, search->name)
                 : g_str_equal(tr_base_name(path), tr_base_name(search->name));
}

static json_t *source_cell(const char *text, const struct tr_covered_line *line, bool for_people)
{
    if (!for_people)
        return tr_cell_text(text);
    g_autofree char *printable = tr_source_printable(text ? text : "");
    struct tr_covered_branch sum =
        line ? tr_covered_line_branches(line) : (struct tr_covered_branch){ 0 };
    if (sum.taken + sum.not_taken == 0)
        return tr_cell_text(printable);
    g_autofree char *taken = tr_describe_taken(sum.taken, sum.taken + sum.not_taken);
    return tr_cell_take(g_strdup_printf("%s  # %s", printable, taken));
}

/* `line` is NULL where there is no code. */
static void add_row(struct tr_table *table, struct tr_line place,
                    const struct tr_covered_line *line, json_t *source)
{
    bool branches = line && line->branches;
    tr_table_add(table, line ? tr_cell_count(line->instructions) : json_null());
    tr_table_add(table, line ? tr_cell_count(line->executions) : json_null());
    tr_table_add(table,
                 branches ? tr_cell_count(tr_covered_line_branches(line).taken) : json_null());
    tr_table_add(table,
                 branches ? tr_cell_count(tr_covered_line_branches(line).not_taken) : json_null());
    tr_table_add(table, tr_cell_text(place.file));
    tr_table_add(table, tr_cell_count(place.number));
    tr_table_add(table, source);
}

/* Returns how many. Past the end of the text, only lines with code get one. */
static uint64_t add_rows(struct tr_table *table, const struct tr_covered_file *file,
                         const GPtrArray *text, bool for_people)
{
    uint64_t nrows = 0;
    guint next = 0;
    for (uint64_t number = 1; number <= text->len || next < file->lines->len; number++, nrows++) {
        const struct tr_covered_line *line =
            next < file->lines->len ? tr_covered_line_at(file, next) : NULL;
        if (line && (line->number == number || number > text->len)) {
            number = line->number;
            next++;
        } else {
            line = NULL;
        }
        add_row(table, (struct tr_line){ file->path, number }, line,
                source_cell(tr_source_line(text, number), line, for_people));
    }
    return nrows;
}

static GPtrArray *read_text(tr_sites *sites, const struct tr_covered_file *file, const char *name)
{
    g_autofree char *path = g_file_test(name, G_FILE_TEST_IS_REGULAR)
                                ? g_strdup(name)
                                : tr_source_find(sites, file->path);
    if (!path)
        tr_sources_warn(sites->sources, "%s was not found; --source-dir DIR says where it is",
                        file->path);
    return tr_source_read(sites, file->module, path);
}

static void write_text(tr_sites *sites, const struct tr_covered_file *file, const char *name,
                       const struct tr_output *output)
{
    g_autoptr(GPtrArray) text = read_text(sites, file, name);
    tr_annotate_heading(sites, file->path, file->instructions, output->file);
    struct tr_table *table = tr_table_begin(output, columns);
    tr_table_end(table, add_rows(table, file, text, true));
}

static void write_data(tr_sites *sites, const GArray *files, const char *name,
                       const struct tr_output *output)
{
    struct tr_table *table = tr_table_begin(output, columns);
    uint64_t nrows = 0;
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GPtrArray) text = read_text(sites, tr_covered_file_at(files, i), name);
        nrows += add_rows(table, tr_covered_file_at(files, i), text, false);
    }
    tr_table_end(table, nrows);
}

/* A library may have a file of the same name. */
static void prefer_those_that_ran(GArray *files)
{
    for (guint i = files->len; i-- > 0 && files->len > 1;)
        if (tr_covered_file_at(files, i)->instructions == 0)
            g_array_remove_index(files, i);
}

bool tr_annotate_file(tr_sites *sites, const char *name, const struct tr_output *output,
                      GPtrArray *names)
{
    g_autofree char *tail = g_canonicalize_filename(name, "/");
    struct search search = { sites, name, tail, names };
    g_autoptr(GArray) files = tr_coverage_new(sites, is_named, &search);
    prefer_those_that_ran(files);
    if (files->len && output->format != TR_FORMAT_TEXT)
        write_data(sites, files, name, output);
    for (guint i = 0; i < files->len && output->format == TR_FORMAT_TEXT; i++) {
        fputs(i ? "\n" : "", output->file);
        write_text(sites, tr_covered_file_at(files, i), name, output);
    }
    return files->len > 0;
}
