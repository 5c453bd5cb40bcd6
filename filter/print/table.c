/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "table_format.h"

struct tf_table {
    struct tf_printer printer;
    const struct tf_table_format *format;
    GArray *positions; /* int, by column: where its cell is inserted into `cells`, or -1 */
    guint next_column;
    GPtrArray *cells; /* those shown, of the row being made */
};

static const struct tf_table_format *const formats[] = {
    [TF_FORMAT_TEXT] = &tf_table_text,
    [TF_FORMAT_CSV] = &tf_table_csv,
    [TF_FORMAT_JSON] = &tf_table_json,
    [TF_FORMAT_MARKDOWN] = &tf_table_markdown,
};

static bool is_shown(const struct tf_column *column, const struct tf_output *output)
{
    switch (column->kind) {
    case TF_COLUMN_SHARE:
        return tf_format_is_for_people(output->format);
    case TF_COLUMN_DETAIL:
        return !tf_format_is_for_people(output->format);
    case TF_COLUMN_PROCESS:
        return output->all_processes;
    default:
        return true;
    }
}

static void free_cell(void *cell)
{
    json_decref(cell);
}

static bool is_count(const struct tf_column *column)
{
    return column->kind == TF_COLUMN_COUNT || column->kind == TF_COLUMN_SHARE;
}

/* Inserts those that are shown, from `position` on. Adds each one's position, or -1, to `all`. */
static void lay_out(const struct tf_output *output, const struct tf_column *columns, guint position,
                    GArray *shown, GArray *all)
{
    for (const struct tf_column *column = columns; column && column->key; column++) {
        int own = is_shown(column, output) ? (int)position++ : -1;
        if (own >= 0)
            g_array_insert_vals(shown, own, column, 1);
        g_array_append_val(all, own);
    }
}

struct tf_table *tf_table_begin(const struct tf_output *output, const struct tf_column *columns)
{
    return tf_table_begin_with(output, columns, NULL);
}

struct tf_table *tf_table_begin_with(const struct tf_output *output,
                                     const struct tf_column *columns, const struct tf_column *more)
{
    struct tf_table *table = g_new0(struct tf_table, 1);
    table->positions = g_array_new(FALSE, FALSE, sizeof(int));
    GArray *shown = g_array_new(FALSE, FALSE, sizeof *columns);
    lay_out(output, columns, 0, shown, table->positions);
    guint position = tf_format_is_for_people(output->format) ? 0 : shown->len;
    while (position < shown->len && is_count(&g_array_index(shown, struct tf_column, position)))
        position++;
    lay_out(output, more, position, shown, table->positions);

    table->printer.output = output;
    table->printer.ncolumns = shown->len;
    table->printer.columns = (struct tf_column *)g_array_free(shown, FALSE);
    table->format = formats[output->format];
    table->cells = g_ptr_array_new_with_free_func(free_cell);
    table->format->begin(&table->printer);
    return table;
}

uint64_t tf_table_max_rows(const struct tf_output *output)
{
    return output->top ? output->top : formats[output->format]->default_top;
}

bool tf_table_has_room(const struct tf_table *table)
{
    const struct tf_output *output = table->printer.output;
    return table->printer.nrows < tf_table_max_rows(output) && !ferror(output->file);
}

void tf_table_add(struct tf_table *table, json_t *cell)
{
    int position = g_array_index(table->positions, int, table->next_column++);
    if (position >= 0)
        g_ptr_array_insert(table->cells, position, cell);
    else
        json_decref(cell);
    if (table->next_column < table->positions->len)
        return;
    table->format->row(&table->printer, (json_t **)table->cells->pdata);
    table->printer.nrows++;
    table->next_column = 0;
    g_ptr_array_set_size(table->cells, 0);
}

void tf_table_end(struct tf_table *table, uint64_t nrows)
{
    g_assert(table->next_column == 0);
    if (table->format->end)
        table->format->end(&table->printer, nrows - table->printer.nrows);
    g_ptr_array_unref(table->cells);
    g_array_unref(table->positions);
    g_free(table->printer.columns);
    g_free(table);
}

char *tf_cell_for_people(const json_t *cell, enum tf_column_kind kind)
{
    if (json_is_null(cell))
        return g_strdup("-");
    if (json_is_real(cell))
        return g_strdup_printf("%.1f%s", json_real_value(cell), kind == TF_COLUMN_SHARE ? "%" : "");
    if (json_is_integer(cell) && kind == TF_COLUMN_COUNT)
        return tf_grouped(json_integer_value(cell));
    return tf_cell_printable(cell);
}

void tf_print_omitted(const struct tf_printer *printer, const char *before, uint64_t nomitted)
{
    if (!nomitted || printer->output->brief)
        return;
    g_autofree char *number = tf_grouped((int64_t)nomitted);
    fprintf(printer->output->file, "%s(%s more; --top all shows every row)\n", before, number);
}
