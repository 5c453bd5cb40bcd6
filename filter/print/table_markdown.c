/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table of GitHub's Markdown, with the rows and columns that text has. */
#include <string.h>

#include "filter/base/short_name.h"
#include "markdown.h"
#include "table_format.h"

static void begin(struct tf_printer *printer)
{
    FILE *file = printer->output->file;
    for (size_t i = 0; i < printer->ncolumns; i++)
        fprintf(file, "| %s ", printer->columns[i].key);
    fputs("|\n", file);
    for (size_t i = 0; i < printer->ncolumns; i++)
        fputs(tf_column_is_text(printer->columns[i].kind) ? "|---" : "|--:", file);
    fputs("|\n", file);
}

static bool is_figure(const char *text)
{
    return !text[strspn(text, "0123456789abcdefx+-,.%")];
}

static char *render(const json_t *cell, enum tf_column_kind kind)
{
    g_autofree char *text = tf_cell_for_people(cell, kind);
    if (json_is_null(cell) || (!tf_column_is_text(kind) && is_figure(text)))
        return g_steal_pointer(&text);
    g_autofree char *name = kind == TF_COLUMN_NAME ? tf_short_name(text, TF_NAME_WIDTH) : NULL;
    return tf_markdown_cell(name ? name : text);
}

static void row(struct tf_printer *printer, json_t *const *cells)
{
    for (size_t i = 0; i < printer->ncolumns; i++) {
        g_autofree char *text = render(cells[i], printer->columns[i].kind);
        fprintf(printer->output->file, "| %s ", text);
    }
    fputs("|\n", printer->output->file);
}

/* Without a blank line, the note would be one more row. */
static void end(struct tf_printer *printer, uint64_t nomitted)
{
    tf_print_omitted(printer, "\n", nomitted);
}

const struct tf_table_format tf_table_markdown = { TF_TOP_FOR_PEOPLE, begin, row, end };
