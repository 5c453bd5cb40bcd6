/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "table_format.h"

struct tr_table {
    struct tr_sheet sheet;
    const struct tr_layout *layout;
    const struct tr_column *columns, *next_column;
    GPtrArray *cells; /* those shown, of the row being made */
};

static const struct tr_layout *const layouts[] = {
    [TR_FORMAT_TEXT] = &tr_layout_text,
    [TR_FORMAT_CSV] = &tr_layout_csv,
    [TR_FORMAT_JSON] = &tr_layout_json,
};

static bool is_shown(const struct tr_column *column, const struct tr_output *output)
{
    switch (column->kind) {
    case TR_COLUMN_SHARE:
        return output->format == TR_FORMAT_TEXT;
    case TR_COLUMN_DETAIL:
        return output->format != TR_FORMAT_TEXT;
    case TR_COLUMN_PROCESS:
        return output->all_processes;
    default:
        return true;
    }
}

static void free_cell(void *cell)
{
    json_decref(cell);
}

struct tr_table *tr_table_begin(const struct tr_output *output, const struct tr_column *columns)
{
    GArray *shown = g_array_new(FALSE, FALSE, sizeof *columns);
    for (const struct tr_column *column = columns; column->key; column++)
        if (is_shown(column, output))
            g_array_append_vals(shown, column, 1);

    struct tr_table *table = g_new0(struct tr_table, 1);
    table->sheet.output = output;
    table->sheet.ncolumns = shown->len;
    table->sheet.columns = (struct tr_column *)g_array_free(shown, FALSE);
    table->layout = layouts[output->format];
    table->columns = table->next_column = columns;
    table->cells = g_ptr_array_new_with_free_func(free_cell);
    table->layout->begin(&table->sheet);
    return table;
}

bool tr_table_has_room(const struct tr_table *table)
{
    const struct tr_output *output = table->sheet.output;
    uint64_t top = output->top ? output->top : table->layout->default_top;
    return table->sheet.nrows < top && !ferror(output->file);
}

void tr_table_add(struct tr_table *table, json_t *cell)
{
    if (is_shown(table->next_column++, table->sheet.output))
        g_ptr_array_add(table->cells, cell);
    else
        json_decref(cell);
    if (table->next_column->key)
        return;
    table->layout->row(&table->sheet, (json_t **)table->cells->pdata);
    table->sheet.nrows++;
    table->next_column = table->columns;
    g_ptr_array_set_size(table->cells, 0);
}

void tr_table_end(struct tr_table *table, uint64_t nrows)
{
    g_assert(table->next_column == table->columns);
    if (table->layout->end)
        table->layout->end(&table->sheet, nrows - table->sheet.nrows);
    g_ptr_array_unref(table->cells);
    g_free(table->sheet.columns);
    g_free(table);
}
