/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "instructions", TF_COLUMN_COUNT }, { "share", TF_COLUMN_SHARE }, { "line", TF_COLUMN_NUMBER },
    { "file", TF_COLUMN_TEXT },          { "module", TF_COLUMN_TEXT }, { 0 },
};

/* Code with no known line gets one row for each module. */
struct line_row {
    struct tf_line line;
    const char *module; /* interned */
    uint64_t instructions, address;
};

static int by_line(const void *left, const void *right)
{
    const struct line_row *a = left, *b = right;
    if (a->line.file != b->line.file)
        return g_strcmp0(a->line.file, b->line.file);
    return a->line.file ? tf_compare(a->line.number, b->line.number)
                        : g_strcmp0(a->module, b->module);
}

static int by_cost(const void *left, const void *right)
{
    const struct line_row *a = left, *b = right;
    return a->instructions != b->instructions ? tf_compare(b->instructions, a->instructions)
                                              : tf_compare(a->address, b->address);
}

static GArray *row_for_each_insn(const tf_profile *profile, tf_sources *sources)
{
    const struct tr_tables *tables = profile->tables;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct line_row));
    for (uint32_t i = 0; i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        if (!profile->counts->insns[i])
            continue;
        struct line_row row = { tf_sources_line(sources, i),
                                g_intern_string(tf_module_name(tables, insn->module)),
                                profile->counts->insns[i], tf_insn_address(tables, insn) };
        g_array_append_val(rows, row);
    }
    return rows;
}

static void merge_rows(GArray *array)
{
    g_array_sort(array, by_line);
    struct line_row *rows = (struct line_row *)array->data, *last = NULL;
    guint nkept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (last && by_line(last, &rows[i]) == 0) {
            last->instructions += rows[i].instructions;
            last->address = MIN(last->address, rows[i].address);
            last->module = last->module == rows[i].module ? last->module : NULL;
        } else {
            last = &rows[nkept++];
            *last = rows[i];
        }
    }
    g_array_set_size(array, nkept);
}

static bool any_has_line(const GArray *rows)
{
    for (guint i = 0; i < rows->len; i++)
        if (g_array_index(rows, struct line_row, i).line.file)
            return true;
    return false;
}

static void add_row(struct tf_table *table, const struct line_row *row, uint64_t total)
{
    tf_table_add(table, tf_cell_count(row->instructions));
    tf_table_add(table, tf_cell_share(row->instructions, total));
    tf_table_add(table, row->line.number ? tf_cell_count(row->line.number) : json_null());
    tf_table_add(table, tf_cell_text(row->line.file));
    tf_table_add(table, tf_cell_text(row->module));
}

bool tf_lines_write(const tf_profile *profile, const struct tf_output *output, tf_sources *sources)
{
    g_autoptr(GArray) rows = row_for_each_insn(profile, sources);
    merge_rows(rows);
    bool lacks_lines = rows->len && !any_has_line(rows);
    const struct tr_totals *totals = &profile->counts->totals;
    struct line_row unlogged = { { "(unlogged)", 0 }, NULL, totals->unlogged, UINT64_MAX };
    if (totals->unlogged)
        g_array_append_val(rows, unlogged);
    g_array_sort(rows, by_cost);

    struct tf_table *table = tf_table_begin(output, columns);
    for (guint i = 0; i < rows->len && tf_table_has_room(table); i++)
        add_row(table, &g_array_index(rows, struct line_row, i), tf_total(totals));
    tf_table_end(table, rows->len);
    return !lacks_lines;
}

bool tf_report_lines(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_sources) sources = tf_sources_new(profile, error);
    if (sources && !tf_lines_write(profile, output, sources) && !tf_sources_warnings(sources)->len)
        tf_sources_warn(sources, "the code that ran has no source lines; build it with -g");
    return sources != NULL;
}
