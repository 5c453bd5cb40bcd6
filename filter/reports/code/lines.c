/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/base/ranking.h"
#include "reports.h"

static const struct tr_column columns[] = {
    { "instructions", TR_COLUMN_COUNT }, { "share", TR_COLUMN_SHARE }, { "line", TR_COLUMN_NUMBER },
    { "file", TR_COLUMN_TEXT },          { "module", TR_COLUMN_TEXT }, { 0 },
};

/* Code with no known line gets one row for each module. */
struct row {
    struct tr_line line;
    const char *module; /* interned */
    uint64_t instructions, address;
};

static int by_place(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    if (a->line.file != b->line.file)
        return g_strcmp0(a->line.file, b->line.file);
    return a->line.file ? tr_compare(a->line.number, b->line.number)
                        : g_strcmp0(a->module, b->module);
}

static int by_cost(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->instructions != b->instructions ? tr_compare(b->instructions, a->instructions)
                                              : tr_compare(a->address, b->address);
}

static GArray *row_for_each_insn(const tr_profile *profile, tr_sources *sources)
{
    const struct tr_tables *tables = profile->tables;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    for (uint32_t i = 0; i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        if (!profile->counts->insns[i])
            continue;
        struct row row = { tr_sources_line(sources, i),
                           g_intern_string(tr_module_name(tables, insn->module)),
                           profile->counts->insns[i], tr_insn_address(tables, insn) };
        g_array_append_val(rows, row);
    }
    return rows;
}

static void merge_rows(GArray *array)
{
    g_array_sort(array, by_place);
    struct row *rows = (struct row *)array->data, *last = NULL;
    guint nkept = 0;
    for (guint i = 0; i < array->len; i++) {
        if (last && by_place(last, &rows[i]) == 0) {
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
        if (g_array_index(rows, struct row, i).line.file)
            return true;
    return false;
}

static void add_row(struct tr_table *table, const struct row *row, uint64_t total)
{
    tr_table_add(table, tr_cell_count(row->instructions));
    tr_table_add(table, tr_cell_share(row->instructions, total));
    tr_table_add(table, row->line.number ? tr_cell_count(row->line.number) : json_null());
    tr_table_add(table, tr_cell_text(row->line.file));
    tr_table_add(table, tr_cell_text(row->module));
}

bool tr_lines_write(const tr_profile *profile, const struct tr_output *output, tr_sources *sources)
{
    g_autoptr(GArray) rows = row_for_each_insn(profile, sources);
    merge_rows(rows);
    bool lacks_lines = rows->len && !any_has_line(rows);
    const struct tr_totals *totals = &profile->counts->totals;
    struct row unlogged = { { "(unlogged)", 0 }, NULL, totals->unlogged, UINT64_MAX };
    if (totals->unlogged)
        g_array_append_val(rows, unlogged);
    g_array_sort(rows, by_cost);

    struct tr_table *table = tr_table_begin(output, columns);
    for (guint i = 0; i < rows->len && tr_table_has_room(table); i++)
        add_row(table, &g_array_index(rows, struct row, i), tr_total(totals));
    tr_table_end(table, rows->len);
    return !lacks_lines;
}

bool tr_report_lines(const tr_profile *profile, const struct tr_output *output, GError **error)
{
    g_autoptr(tr_sources) sources = tr_sources_new(profile, error);
    if (sources && !tr_lines_write(profile, output, sources) && !tr_sources_warnings(sources)->len)
        tr_sources_warn(sources, "the code that ran has no source lines; build it with -g");
    return sources != NULL;
}
