/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An array of objects, one a line. */
#include "table_format.h"

static void begin(struct tf_printer *printer)
{
    fputc('[', printer->output->file);
}

static void row(struct tf_printer *printer, json_t *const *cells)
{
    g_autoptr(json_t) object = json_object();
    for (size_t i = 0; i < printer->ncolumns; i++)
        json_object_set_nocheck(object, printer->columns[i].key, cells[i]);
    g_autofree char *line = json_dumps(object, TF_JSON_FLAGS);
    fprintf(printer->output->file, "%s\n  %s", printer->nrows ? "," : "", line);
}

static void end(struct tf_printer *printer, uint64_t nomitted G_GNUC_UNUSED)
{
    fputs(printer->nrows ? "\n]\n" : "]\n", printer->output->file);
}

const struct tf_table_format tf_table_json = { TF_ALL_ROWS, begin, row, end };
