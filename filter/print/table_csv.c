/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A heading and one line a row, quoted as in RFC 4180. */
#include <string.h>

#include "table_format.h"

static void begin(struct tf_printer *printer)
{
    for (size_t i = 0; i < printer->ncolumns; i++)
        fprintf(printer->output->file, "%s%s", i ? "," : "", printer->columns[i].key);
    fputc('\n', printer->output->file);
}

/* A spreadsheet would evaluate such a cell. */
static bool looks_like_formula(const char *text)
{
    char first = text[strspn(text, " ")];
    return first && strchr("=+-@", first);
}

static void write_field(FILE *file, const json_t *cell)
{
    if (json_is_null(cell))
        return;
    g_autofree char *printable = tf_cell_printable(cell);
    g_autoptr(GString) text = g_string_new(printable);
    if (json_is_string(cell) && looks_like_formula(text->str))
        g_string_prepend_c(text, '\'');
    if (strpbrk(text->str, ",;\"")) { /* in many locales spreadsheets split at a semicolon */
        g_string_replace(text, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(text, '"'), '"');
    }
    fputs(text->str, file);
}

static void row(struct tf_printer *printer, json_t *const *cells)
{
    for (size_t i = 0; i < printer->ncolumns; i++) {
        write_field(printer->output->file, cells[i]);
        fputc(i + 1 < printer->ncolumns ? ',' : '\n', printer->output->file);
    }
}

const struct tf_table_format tf_table_csv = { TF_ALL_ROWS, begin, row, NULL };
