/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/base/ranking.h"
#include "line_costs.h"
#include "reports.h"

static const struct tf_column columns[] = {
    { "instructions", TF_COLUMN_COUNT }, { "share", TF_COLUMN_SHARE }, { "line", TF_COLUMN_NUMBER },
    { "file", TF_COLUMN_TEXT },          { "module", TF_COLUMN_TEXT }, { 0 },
};

static const char unlogged_name[] = "(unlogged)";

/* Code with no known line gets one row for each module. */
struct line_row {
    struct tf_line line;
    const char *module; /* interned */
    uint64_t instructions, address;
    uint64_t cost; /* by which rows are ranked */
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
    return a->cost != b->cost ? tf_compare(b->cost, a->cost) : tf_compare(a->address, b->address);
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
                                profile->counts->insns[i],
                                .address = tf_insn_address(tables, insn) };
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

static const struct tf_counters *counters_of(const struct line_row *row,
                                             const struct tf_code_costs *sums,
                                             const struct tf_counters *unlogged)
{
    return row->line.file == unlogged_name ? unlogged
                                           : tf_line_counters(sums, row->line, row->module);
}

static void add_row(struct tf_table *table, const struct line_row *row, uint64_t total)
{
    tf_table_add(table, tf_cell_count(row->instructions));
    tf_table_add(table, tf_cell_share(row->instructions, total));
    tf_table_add(table, row->line.number ? tf_cell_count(row->line.number) : json_null());
    tf_table_add(table, tf_cell_text(row->line.file));
    tf_table_add(table, tf_cell_text(row->module));
}

bool tf_lines_write(const tf_profile *profile, const struct tf_output *output, tf_sources *sources,
                    const tf_costs *costs)
{
    g_autoptr(GArray) rows = row_for_each_insn(profile, sources);
    merge_rows(rows);
    bool lacks_lines = rows->len && !any_has_line(rows);
    const struct tr_totals *totals = &profile->counts->totals;
    struct line_row unlogged = {
        { unlogged_name, 0 }, NULL, totals->unlogged, .address = UINT64_MAX
    };
    if (totals->unlogged)
        g_array_append_val(rows, unlogged);
    struct tf_counters unsimulated = { .of[TF_UNLOGGED_INSNS] = totals->unlogged };
    struct tf_code_costs sums = tf_costs_by_line(profile, costs, sources);
    bool by_cycles = costs && tf_cycles_asked(profile->options);
    for (guint i = 0; i < rows->len; i++) {
        struct line_row *row = &g_array_index(rows, struct line_row, i);
        row->cost =
            by_cycles ? tf_cycles(costs, counters_of(row, &sums, &unsimulated)) : row->instructions;
    }
    g_array_sort(rows, by_cost);

    struct tf_table *table = tf_cost_table_begin(output, columns, costs);
    for (guint i = 0; i < rows->len && tf_table_has_room(table); i++) {
        const struct line_row *row = &g_array_index(rows, struct line_row, i);
        add_row(table, row, tf_total(totals));
        tf_table_add_counters(table, costs, counters_of(row, &sums, &unsimulated));
    }
    tf_table_end(table, rows->len);
    tf_code_costs_clear(&sums);
    return !lacks_lines;
}

bool tf_report_lines(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_sources) sources = tf_sources_new(profile, error);
    g_autoptr(tf_costs) costs = NULL;
    if (!sources || !tf_costs_for_report(profile, TF_COSTS_INSNS, &costs, error))
        return false;
    if (!tf_lines_write(profile, output, sources, costs) && !tf_sources_warnings(sources)->len)
        tf_sources_warn(sources, "the code that ran has no source lines; %s",
                        profile->selection.without_user && profile->tables->causes->len
                            ? "this kernel has none"
                            : "build it with -g");
    return true;
}
