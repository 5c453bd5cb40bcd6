/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --report functions --inlines */
#include "filter/base/ranking.h"
#include "filter/print/table.h"
#include "filter/profile/mode.h"
#include "filter/reports/counts/columns.h"
#include "inline_costs.h"
#include "reports.h"

#define MUCH_UNDESCRIBED_PERCENT 20

static const struct tf_column text_columns[] = {
    { "self", TF_COLUMN_COUNT },
    { "share", TF_COLUMN_SHARE },
    { "inlined", TF_COLUMN_COUNT },
    { "inclusive", TF_COLUMN_COUNT },
    { "calls", TF_COLUMN_COUNT },
    TF_FUNCTION_COLUMNS,
    { 0 },
};

/* Those of --report functions keep their places. */
static const struct tf_column data_columns[] = {
    { "self", TF_COLUMN_COUNT },
    { "share", TF_COLUMN_SHARE },
    { "inclusive", TF_COLUMN_COUNT },
    { "calls", TF_COLUMN_COUNT },
    TF_FUNCTION_COLUMNS,
    { "inlined", TF_COLUMN_COUNT },
    { 0 },
};

struct report {
    const tf_profile *profile;
    const tf_graph *graph;
    const tf_inline_rows *rows;
};

/* A function's own code, its inlined copies, or both. */
struct entry {
    uint32_t function;                  /* or TR_NONE */
    const struct tf_inline_row *copies; /* or NULL */
    struct tf_function_cost cost;
};

/* Items are the profile's functions, and then the rows. */
static struct entry entry_of(const struct report *report, uint32_t item)
{
    uint32_t nfunctions = report->profile->functions->list->len;
    struct entry entry = { .function = item < nfunctions ? item : TR_NONE };
    uint32_t row = item < nfunctions ? report->rows->row_by_function[item] : item - nfunctions;
    if (item < nfunctions) {
        entry.cost = report->graph->costs[item];
        entry.cost.self -= report->rows->held[item];
    }
    if (row != TR_NONE) {
        entry.copies = tf_inline_row_at(report->rows, row);
        entry.cost.self += entry.copies->self;
        entry.cost.inclusive = entry.copies->inclusive;
        entry.cost.kernel = entry.copies->kernel;
    }
    return entry;
}

static bool is_shown(const struct entry *entry)
{
    return entry->cost.inclusive &&
           (entry->function != TR_NONE || entry->copies->function == TR_NONE);
}

static GArray *rank(const struct report *report)
{
    const struct tf_functions *functions = report->profile->functions;
    GArray *ranking = tf_ranking_new();
    for (uint32_t item = 0; item < functions->list->len + report->rows->rows->len; item++) {
        struct entry entry = entry_of(report, item);
        uint64_t address = entry.function == TR_NONE ? entry.copies->address
                                                     : tf_function_at(functions, item)->address;
        if (is_shown(&entry) || entry.cost.calls)
            tf_ranking_add(
                ranking,
                (struct tf_rank){ .cost = entry.cost.self, .address = address, .item = item });
    }
    tf_ranking_sort(ranking);
    return ranking;
}

static void add_row(struct tf_table *table, const struct report *report, struct entry entry,
                    bool is_text)
{
    uint64_t inlined = entry.copies ? entry.copies->self : 0;
    tf_table_add(table, tf_cell_count(entry.cost.self));
    tf_table_add(table, tf_cell_share(entry.cost.self, report->graph->total));
    if (is_text)
        tf_table_add(table, tf_cell_count(inlined));
    tf_table_add(table, tf_cell_count(entry.cost.inclusive));
    tf_table_add(table, tf_cell_count(entry.cost.calls));
    if (entry.function != TR_NONE || !entry.copies) {
        tf_table_add_function(table, report->profile, entry.function);
    } else {
        tf_table_add(table, json_null());
        tf_table_add(table,
                     tf_cell_text(tf_module_name(report->profile->tables, entry.copies->module)));
        tf_table_add(table, tf_cell_text(entry.copies->name));
    }
    if (!is_text)
        tf_table_add(table, tf_cell_count(inlined));
    if (tf_counts_kernel_apart(report->profile))
        tf_table_add(table, tf_cell_count(entry.cost.kernel));
}

static void warn_of_missing_dwarf(const struct report *report, tf_sources *sources)
{
    const struct tf_functions *functions = report->profile->functions;
    uint64_t logged = 0, undescribed = 0;
    for (uint32_t i = TF_UNLOGGED + 1; i < functions->list->len; i++) {
        uint64_t self = tf_function_at(functions, i)->is_stub ? 0 : report->graph->costs[i].self;
        if (tf_is_guest_kernel(report->profile, tf_function_at(functions, i)->module))
            continue; /* which no user can build with -g */
        logged += self;
        undescribed += self && !tf_sources_describes(sources, i) ? self : 0;
    }
    double percent = logged ? 100.0 * (double)undescribed / (double)logged : 0;
    if (percent > MUCH_UNDESCRIBED_PERCENT && !tf_sources_warnings(sources)->len)
        tf_sources_warn(sources,
                        "%.1f%% of the logged instructions are of code with no DWARF, whose "
                        "inlined functions have no rows; build it with -g",
                        percent);
    if (report->rows->has_bare_names)
        tf_sources_warn(sources, "the DWARF has line tables only, so inlined functions are named "
                                 "without their scopes, and namesakes share a row; build with -g");
}

bool tf_report_inlines(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(tf_sources) sources = tf_sources_new(profile, error);
    g_autoptr(tf_inline_rows) rows = sources ? tf_inline_rows_new(profile, sources) : NULL;
    g_autoptr(tf_graph) graph = rows ? tf_inline_costs_count(profile, rows, error) : NULL;
    if (!graph)
        return false;
    struct report report = { profile, graph, rows };
    warn_of_missing_dwarf(&report, sources);
    g_autoptr(GArray) ranking = rank(&report);
    bool is_text = tf_format_is_for_people(output->format);
    struct tf_column more[] = { tf_kernel_column(output), { 0 } };
    struct tf_table *table = tf_table_begin_with(output, is_text ? text_columns : data_columns,
                                                 more + !tf_counts_kernel_apart(profile));
    for (guint i = 0; i < ranking->len && tf_table_has_room(table); i++)
        add_row(table, &report, entry_of(&report, tf_rank_at(ranking, i)->item), is_text);
    tf_table_end(table, ranking->len);
    tf_suggest_names(profile, graph);
    return true;
}
