/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Aligned columns for people. */
#include "table_format.h"

#include "filter/base/short_name.h"

/* Rows are aligned this many at a time, which bounds memory. Columns only ever widen. */
#define PAGE_NROWS 4096
/* A longer cell shifts the rest of its own row, and no other. */
#define MAX_WIDTH 48
#define CUT_TAIL_NCHARS 12

struct page {
    GPtrArray *texts; /* row after row */
    int *widths;
};

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

/* Keeps the end, where a symbol has its offset. */
static char *cut_middle(char *text)
{
    glong nchars = g_utf8_strlen(text, -1);
    if (nchars <= MAX_WIDTH)
        return text;
    g_autofree char *whole = text;
    g_autofree char *head = g_utf8_substring(whole, 0, MAX_WIDTH - CUT_TAIL_NCHARS - 3);
    return g_strconcat(head, "...", g_utf8_offset_to_pointer(whole, nchars - CUT_TAIL_NCHARS),
                       NULL);
}

static void hold(struct tf_printer *printer, size_t column, char *text)
{
    struct page *page = printer->state;
    if (printer->columns[column].kind == TF_COLUMN_NAME) {
        g_autofree char *whole = text;
        text = printer->output->brief ? tf_shortest_name(whole, MAX_WIDTH)
                                      : tf_short_name(whole, TF_NAME_WIDTH);
    }
    if (printer->output->brief)
        text = cut_middle(text);
    int width = width_of(text);
    page->widths[column] = CLAMP(width, page->widths[column], MAX_WIDTH);
    g_ptr_array_add(page->texts, text);
}

static void print_cell(const struct tf_printer *printer, size_t column, const char *text)
{
    const struct page *page = printer->state;
    bool last = column + 1 == printer->ncolumns;
    int padding = page->widths[column] - width_of(text);
    padding = MAX(padding, 0);
    if (tf_column_is_text(printer->columns[column].kind))
        fprintf(printer->output->file, "%s%*s", text, last ? 0 : padding, "");
    else
        fprintf(printer->output->file, "%*s%s", padding, "", text);
    fputs(last ? "\n" : "  ", printer->output->file);
}

static void print_page(struct tf_printer *printer)
{
    struct page *page = printer->state;
    for (guint i = 0; i < page->texts->len; i++)
        print_cell(printer, i % printer->ncolumns, page->texts->pdata[i]);
    g_ptr_array_set_size(page->texts, 0);
}

static void begin(struct tf_printer *printer)
{
    struct page *page = printer->state = g_new(struct page, 1);
    page->texts = g_ptr_array_new_with_free_func(g_free);
    page->widths = g_new0(int, printer->ncolumns);
    for (size_t i = 0; i < printer->ncolumns; i++)
        hold(printer, i, g_strdup(printer->columns[i].key));
}

static void row(struct tf_printer *printer, json_t *const *cells)
{
    for (size_t i = 0; i < printer->ncolumns; i++)
        hold(printer, i, tf_cell_for_people(cells[i], printer->columns[i].kind));
    if ((printer->nrows + 1) % PAGE_NROWS == 0)
        print_page(printer);
}

static void end(struct tf_printer *printer, uint64_t nomitted)
{
    struct page *page = printer->state;
    print_page(printer);
    tf_print_omitted(printer, "", nomitted);
    g_ptr_array_unref(page->texts);
    g_free(page->widths);
    g_free(page);
}

const struct tf_table_format tf_table_text = { TF_TOP_FOR_PEOPLE, begin, row, end };
