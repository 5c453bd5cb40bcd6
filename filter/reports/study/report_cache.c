/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* References and misses, under Cachegrind's names and by its rules. */
#include "filter/cost/costs.h"
#include "filter/reports/counts/columns.h"
#include "reports.h"
#include "stream.h"

/* clang-format off */
#define CACHE_COLUMNS                                                                    \
    { "Ir", TF_COLUMN_COUNT }, { "I1mr", TF_COLUMN_COUNT }, { "ILmr", TF_COLUMN_COUNT }, \
    { "Dr", TF_COLUMN_COUNT }, { "D1mr", TF_COLUMN_COUNT }, { "DLmr", TF_COLUMN_COUNT }, \
    { "Dw", TF_COLUMN_COUNT }, { "D1mw", TF_COLUMN_COUNT }, { "DLmw", TF_COLUMN_COUNT }
/* clang-format on */

static const struct tf_column *const columns[TF_CACHE_ROWS] = {
    [TF_CACHE_BY_FUNCTION] =
        (const struct tf_column[]){ CACHE_COLUMNS, TF_FUNCTION_COLUMNS, { 0 } },
    [TF_CACHE_BY_INSN] =
        (const struct tf_column[]){
            CACHE_COLUMNS, TF_LOCATION_COLUMNS, { "disassembly", TF_COLUMN_TEXT }, { 0 } },
    [TF_CACHE_BY_TOTAL] = (const struct tf_column[]){ CACHE_COLUMNS, { 0 } },
};

static const struct tf_column later_columns[] = {
    { "Bc", TF_COLUMN_DETAIL }, { "Bcm", TF_COLUMN_COUNT },    { "Bi", TF_COLUMN_DETAIL },
    { "Bim", TF_COLUMN_COUNT }, { "cycles", TF_COLUMN_COUNT }, { 0 },
};

struct report {
    const tf_profile *profile;
    const tf_costs *costs;
    enum tf_cache_rows by;
};

static void add_insn(struct tf_table *table, const tf_profile *profile, const struct tf_rank *rank)
{
    const struct tr_insn *insn = tr_insn_at(profile->tables, rank->item);
    tf_table_add_location(table, profile, rank);
    tf_table_add(table, tf_cell_take(tf_disassemble(profile->disassembler, insn, rank->address)));
}

/* `rank` is NULL for the total. */
static void add_row(struct tf_table *table, const struct report *report, const struct tf_rank *rank)
{
    const tf_costs *costs = report->costs;
    const struct tf_counters *counters = &costs->total;
    if (rank)
        counters = costs->self ? &costs->self[rank->item]
                               : tf_costs_find(&costs->insns, rank->process, rank->item);
    bool has_data = tf_profile_number(report->profile, "mem");
    for (int i = TF_IR; i < TF_BC; i++)
        tf_table_add(table, i < TF_DR || has_data ? tf_cell_count(counters->of[i]) : json_null());
    if (rank && report->by == TF_CACHE_BY_INSN)
        add_insn(table, report->profile, rank);
    else if (rank)
        tf_table_add_function(table, report->profile, rank->item);
    for (int i = TF_BC; i < TF_NAMED_COUNTERS; i++)
        tf_table_add(table, tf_cell_count(counters->of[i]));
    tf_table_add(table, has_data ? tf_cell_count(tf_cycles(costs, counters)) : json_null());
}

static GArray *rank_by_misses(const struct report *report)
{
    const tf_profile *profile = report->profile;
    const tf_costs *costs = report->costs;
    GArray *ranking = tf_ranking_new();
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct tf_cost_row));
    tr_pairs_sorted(&costs->insns, rows);
    for (uint32_t i = 0; i < rows->len; i++) {
        const struct tf_cost_row *row = &g_array_index(rows, struct tf_cost_row, i);
        const struct tr_insn *insn = tr_insn_at(profile->tables, row->key.b);
        tf_ranking_add(ranking, (struct tf_rank){ .cost = tf_counters_sum(&row->counters, TF_L1M),
                                                  .address = tf_insn_address(profile->tables, insn),
                                                  .item = row->key.b,
                                                  .process = row->key.a });
    }
    for (uint32_t i = 0; costs->self && i < profile->functions->list->len; i++)
        if (costs->self[i].of[TF_IR])
            tf_ranking_add(ranking, (struct tf_rank){
                                        .cost = tf_counters_sum(&costs->self[i], TF_L1M),
                                        .address = tf_function_at(profile->functions, i)->address,
                                        .item = i });
    tf_ranking_sort(ranking);
    return ranking;
}

static void write_rows(const struct report *report, const struct tf_output *output)
{
    g_autoptr(GArray) ranking = rank_by_misses(report);
    struct tf_table *table = tf_table_begin_with(output, columns[report->by], later_columns);
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, report, tf_rank_at(ranking, i));
    tf_table_end(table, ranking->len);
}

static void write_total(const struct report *report, const struct tf_output *output)
{
    struct tf_table *table = tf_table_begin_with(output, columns[TF_CACHE_BY_TOTAL], later_columns);
    add_row(table, report, NULL);
    tf_table_end(table, 1);
}

/* Only text and Markdown have room for two tables. */
static void write_tables(const struct report *report, const struct tf_output *output)
{
    if (report->by == TF_CACHE_BY_TOTAL) {
        write_total(report, output);
        return;
    }
    if (tf_format_is_for_people(output->format)) {
        write_total(report, output);
        fputc('\n', output->file);
    }
    write_rows(report, output);
}

bool tf_report_cache(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    static const enum tf_cost_detail details[TF_CACHE_ROWS] = {
        [TF_CACHE_BY_FUNCTION] = TF_COSTS_FUNCTIONS, [TF_CACHE_BY_INSN] = TF_COSTS_INSNS
    };
    enum tf_cache_rows by = tf_study_settings(profile->options)->cache_by;
    g_autoptr(tf_costs) costs = tf_costs_new(profile, details[by], error);
    if (!costs)
        return false;
    uint64_t unlogged = costs->total.of[TF_UNLOGGED_INSNS];
    tf_profile_warn_if_empty(profile, costs->total.of[TF_IR] + unlogged);
    tf_warn_if_no_accesses(profile);
    tf_warn_of_unlogged(profile, unlogged, costs->total.of[TF_IR] + unlogged);
    write_tables(&(struct report){ profile, costs, by }, output);
    return true;
}
