/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/print/table.h"
#include "filter/walk/walk.h"
#include "reports.h"
#include "stream.h"
#include "working_set.h"

#define DEFAULT_MAX_ROWS 100
#define MAX_ROWS 10000000

static const struct tr_column columns[] = {
    { "interval", TR_COLUMN_NUMBER },
    { "first", TR_COLUMN_COUNT },
    { "instructions", TR_COLUMN_COUNT },
    { "unlogged", TR_COLUMN_COUNT },
    { "code_bytes", TR_COLUMN_COUNT },
    { "data_bytes", TR_COLUMN_COUNT },
    { 0 },
};

static uint64_t default_interval(uint64_t total)
{
    uint64_t interval = 1;
    while (total && (total - 1) / interval >= DEFAULT_MAX_ROWS)
        interval *= 10;
    return interval;
}

static void write_phases(const tr_working_set *set, const struct tr_output *output)
{
    const GArray *phases = tr_working_set_phases(set);
    struct tr_output whole = *output;
    whole.top = output->top ? output->top : TR_ALL_ROWS;
    struct tr_table *table = tr_table_begin(&whole, columns);
    for (guint i = 0; i < phases->len && tr_table_has_room(table); i++) {
        const struct tr_phase *phase = &g_array_index(phases, struct tr_phase, i);
        tr_table_add(table, tr_cell_count(i));
        tr_table_add(table, tr_cell_count(phase->at));
        tr_table_add(table, tr_cell_count(phase->ninsns - phase->unlogged));
        tr_table_add(table, tr_cell_count(phase->unlogged));
        tr_table_add(table, tr_cell_count(phase->code_nbytes));
        tr_table_add(table, tr_working_set_has_data(set) ? tr_cell_count(phase->data_nbytes)
                                                         : json_null());
    }
    tr_table_end(table, phases->len);
}

bool tr_report_working_set(const tr_profile *profile, const struct tr_output *output,
                           GError **error)
{
    uint64_t total = tr_total(&profile->counts->totals);
    uint64_t interval = tr_study_settings(profile->options)->interval;
    if (!interval)
        interval = default_interval(total);
    if (total / interval > MAX_ROWS)
        return tr_fail_usage(error, "this --interval would give more than 10,000,000 rows");
    g_autoptr(tr_working_set) set = tr_working_set_new(profile, interval);
    struct tr_observer observer = { tr_working_set_visit, .needs_accesses = true, .data = set };
    if (!tr_observe(profile->trace, &profile->selection, &observer, error))
        return false;
    tr_warn_if_no_accesses(profile);
    tr_warn_of_unlogged(profile, profile->counts->totals.unlogged, total);
    write_phases(set, output);
    return true;
}
