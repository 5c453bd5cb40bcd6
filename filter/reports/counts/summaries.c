/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The summaries of several traces, one row each. */
#include "common/text.h"
#include "filter/print/table.h"
#include "summary.h"

static const struct tf_column text_columns[] = {
    { "instructions", TF_COLUMN_COUNT }, { "unlogged", TF_COLUMN_COUNT },
    { "total", TF_COLUMN_COUNT },        { "rep_iterations", TF_COLUMN_COUNT },
    { "complete", TF_COLUMN_TEXT },      { "exit_status", TF_COLUMN_NUMBER },
    { "trace", TF_COLUMN_TEXT },         { 0 },
};

static struct tf_column *columns_of(json_t *row)
{
    struct tf_column *columns = g_new0(struct tf_column, json_object_size(row) + 1);
    size_t ncolumns = 0;
    for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at))
        columns[ncolumns++].key = json_object_iter_key(at);
    return columns;
}

void tf_summary_rows_write(const json_t *rows, const struct tf_output *output)
{
    g_autofree struct tf_column *all_columns = columns_of(json_array_get(rows, 0));
    const struct tf_column *columns =
        tf_format_is_for_people(output->format) ? text_columns : all_columns;
    struct tf_output whole = *output;
    whole.top = output->top ? output->top : TF_ALL_ROWS;
    struct tf_table *table = tf_table_begin(&whole, columns);
    for (size_t i = 0; i < json_array_size(rows) && tf_table_has_room(table); i++) {
        for (const struct tf_column *column = columns; column->key; column++) {
            json_t *cell = json_object_get(json_array_get(rows, i), column->key);
            tf_table_add(table, cell ? json_incref(cell) : json_null());
        }
    }
    tf_table_end(table, json_array_size(rows));
}

static json_t *row_of(const char *path, const struct tf_options *options, GError **error)
{
    g_autoptr(tf_profile) profile = tf_profile_open(path, options, error);
    json_t *summary = profile ? tf_summary_new(profile, error) : NULL;
    if (!summary)
        return NULL;
    for (guint i = 0; i < profile->warnings->len; i++)
        tr_say("%s: warning: %s", tf_input_name(path), (const char *)profile->warnings->pdata[i]);
    json_t *row = json_pack("{s:o}", "trace", tf_cell_text(path));
    json_object_update_new(row, summary);
    return row;
}

bool tf_report_summaries(const struct tf_options *options, const struct tf_output *output,
                         GError **error)
{
    g_autoptr(json_t) rows = json_array();
    for (char **path = options->traces; *path; path++)
        if (json_array_append_new(rows, row_of(*path, options, error)) != 0)
            return false;
    tf_summary_rows_write(rows, output);
    return true;
}
