/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An array of objects, one a line. */
#include "table_format.h"

static void begin(struct tf_sheet *sheet)
{
    fputc('[', sheet->output->file);
}

static void row(struct tf_sheet *sheet, json_t *const *cells)
{
    g_autoptr(json_t) object = json_object();
    for (size_t i = 0; i < sheet->ncolumns; i++)
        json_object_set_nocheck(object, sheet->columns[i].key, cells[i]);
    g_autofree char *line = json_dumps(object, TF_JSON_FLAGS);
    fprintf(sheet->output->file, "%s\n  %s", sheet->nrows ? "," : "", line);
}

static void end(struct tf_sheet *sheet, uint64_t nomitted G_GNUC_UNUSED)
{
    fputs(sheet->nrows ? "\n]\n" : "]\n", sheet->output->file);
}

const struct tf_layout tf_layout_json = { TF_ALL_ROWS, begin, row, end };
