/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/print/table.h"
#include "filter/walk/walk.h"
#include "reports.h"
#include "stream.h"
#include "working_set.h"

#define DEFAULT_MAX_ROWS 100
#define MAX_ROWS 10000000

static const struct tf_column columns[] = {
    { "interval", TF_COLUMN_NUMBER },
    { "first", TF_COLUMN_COUNT },
    { "instructions", TF_COLUMN_COUNT },
    { "unlogged", TF_COLUMN_COUNT },
    { "code_bytes", TF_COLUMN_COUNT },
    { "data_bytes", TF_COLUMN_COUNT },
    { 0 },
};

static uint64_t default_interval(uint64_t total)
{
    uint64_t interval = 1;
    while (total && (total - 1) / interval >= DEFAULT_MAX_ROWS)
        interval *= 10;
    return interval;
}

static void write_phases(const tf_working_set *set, const struct tf_output *output)
{
    const GArray *phases = tf_working_set_phases(set);
    struct tf_output whole = *output;
    whole.top = output->top ? output->top : TF_ALL_ROWS;
    struct tf_table *table = tf_table_begin(&whole, columns);
    for (guint i = 0; i < phases->len && tf_table_has_room(table); i++) {
        const struct tf_phase *phase = &g_array_index(phases, struct tf_phase, i);
        tf_table_add(table, tf_cell_count(i));
        tf_table_add(table, tf_cell_count(phase->at));
        tf_table_add(table, tf_cell_count(phase->ninsns - phase->unlogged));
        tf_table_add(table, tf_cell_count(phase->unlogged));
        tf_table_add(table, tf_cell_count(phase->code_nbytes));
        tf_table_add(table, tf_working_set_has_data(set) ? tf_cell_count(phase->data_nbytes)
                                                         : json_null());
    }
    tf_table_end(table, phases->len);
}

bool tf_report_working_set(const tf_profile *profile, const struct tf_output *output,
                           GError **error)
{
    uint64_t total = tf_total(&profile->counts->totals);
    uint64_t interval = tf_study_settings(profile->options)->interval;
    if (!interval)
        interval = default_interval(total);
    if (total / interval > MAX_ROWS)
        return tf_fail_usage(error, "this --interval would give more than 10,000,000 rows");
    g_autoptr(tf_working_set) set = tf_working_set_new(profile, interval);
    struct tf_observer observer = { tf_working_set_visit, .needs_accesses = true, .data = set };
    if (!tf_observe(profile->trace, &profile->selection, &observer, error))
        return false;
    tf_warn_if_no_accesses(profile);
    tf_warn_of_unlogged(profile, profile->counts->totals.unlogged, total);
    write_phases(set, output);
    return true;
}
