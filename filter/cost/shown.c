/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "shown.h"

#include "common/text.h"
#include "filter/base/warning.h"

#define MUCH_UNSIMULATED_ONE_IN 100
#define LONG_SIMULATION_NINSNS 100000000

static const struct tf_column cost_columns[] = {
    { "cycles", TF_COLUMN_COUNT },
    { "L1m", TF_COLUMN_COUNT },
    { "LLm", TF_COLUMN_COUNT },
    { "Bm", TF_COLUMN_COUNT },
    { "I1mr", TF_COLUMN_DETAIL },
    { "ILmr", TF_COLUMN_DETAIL },
    { "Dr", TF_COLUMN_DETAIL },
    { "D1mr", TF_COLUMN_DETAIL },
    { "DLmr", TF_COLUMN_DETAIL },
    { "Dw", TF_COLUMN_DETAIL },
    { "D1mw", TF_COLUMN_DETAIL },
    { "DLmw", TF_COLUMN_DETAIL },
    { "Bc", TF_COLUMN_DETAIL },
    { "Bcm", TF_COLUMN_DETAIL },
    { "Bi", TF_COLUMN_DETAIL },
    { "Bim", TF_COLUMN_DETAIL },
    { 0 },
};

struct tf_table *tf_cost_table_begin(const struct tf_output *output,
                                     const struct tf_column *columns, const tf_costs *costs)
{
    return tf_table_begin_with(output, columns, costs ? cost_columns : NULL);
}

void tf_table_add_counters(struct tf_table *table, const tf_costs *costs,
                           const struct tf_counters *counters)
{
    if (!costs)
        return;
    bool is_known = !counters->of[TF_UNLOGGED_INSNS];
    tf_table_add(table, tf_cell_count(tf_cycles(costs, counters)));
    for (int sum = 0; sum < TF_COUNTER_SUMS; sum++)
        tf_table_add(table, is_known ? tf_cell_count(tf_counters_sum(counters, sum)) : json_null());
    for (int i = TF_IR + 1; i < TF_NAMED_COUNTERS; i++)
        tf_table_add(table, is_known ? tf_cell_count(counters->of[i]) : json_null());
}

void tf_table_fill_counters(struct tf_table *table, const tf_costs *costs, json_t *cell)
{
    for (const struct tf_column *column = cost_columns; costs && column->key; column++)
        tf_table_add(table, json_incref(cell));
    json_decref(cell);
}

const char *tf_unlogged_advice(const tf_profile *profile)
{
    bool by_choice =
        tr_tables_metadata(profile->tables, "window") || tf_profile_number(profile, "only_regions");
    return by_choice ? "the trace logs only its windows or regions, within its --range"
                     : "record with trrecord --range all";
}

bool tf_is_much_unsimulated(uint64_t nunsimulated, uint64_t ninsns)
{
    return nunsimulated > ninsns / MUCH_UNSIMULATED_ONE_IN;
}

char *tf_cycles_caveat(const tf_profile *profile, const tf_costs *costs)
{
    const uint64_t *counts = costs->total.of;
    uint64_t nunlogged = counts[TF_UNLOGGED_INSNS], ninsns = nunlogged + counts[TF_IR];
    if (!nunlogged || !tf_is_much_unsimulated(tf_unsimulated(&costs->total), ninsns))
        return NULL;
    g_autofree char *part = tf_grouped((int64_t)nunlogged), *whole = tf_grouped((int64_t)ninsns);
    g_autofree char *turns = tf_grouped((int64_t)counts[TF_UNLOGGED_ITERATIONS]);
    g_autofree char *reps = g_strdup_printf(", with %s REP iterations", turns);
    return g_strdup_printf(
        "misses and cycles are too low: %s of %s instructions ran unlogged%s; %s", part, whole,
        counts[TF_UNLOGGED_ITERATIONS] > nunlogged ? reps : "", tf_unlogged_advice(profile));
}

static uint64_t most_to_simulate(const tf_profile *profile)
{
    const struct tf_selection *selection = &profile->selection;
    uint64_t ninsns = 0;
    for (uint32_t thread = 0; thread < profile->tables->threads->len; thread++)
        if (tf_selection_has_thread(selection, profile->tables, thread))
            ninsns += tr_tally_in_mode(tr_trace_tally(profile->trace), thread,
                                       selection->with_kernel ? TR_MODE_BOTH : TR_MODE_USER)
                          .logged;
    if (!selection->windows || selection->process == TR_NONE)
        return ninsns;
    struct tf_window window = selection->windows[selection->process];
    return MIN(ninsns, window.end - MIN(window.start, window.end));
}

bool tf_costs_for_report(const tf_profile *profile, enum tf_cost_detail detail, tf_costs **costs,
                         GError **error)
{
    if (!tf_cycles_offered(profile))
        return true;
    if (!tf_cycles_asked(profile->options) && most_to_simulate(profile) >= LONG_SIMULATION_NINSNS)
        tr_say_once("simulating the caches takes a while; --no-cycles leaves misses out");
    *costs = tf_costs_new(profile, detail, error);
    g_autofree char *caveat = *costs ? tf_cycles_caveat(profile, *costs) : NULL;
    if (caveat)
        tf_warn("%s", caveat);
    return *costs != NULL;
}

bool tf_summary_add_cycles(json_t *summary, const tf_profile *profile, GError **error)
{
    const struct tf_options *options = profile->options;
    json_object_set_new(summary, "cycles", json_null());
    json_object_set_new(summary, "cycle_model", json_null());
    if (!tf_cycles_asked(options))
        return true;
    g_autoptr(tf_costs) costs = tf_costs_new(profile, TF_COSTS_TOTAL, error);
    if (!costs)
        return false;
    json_object_set_new(summary, "cycles", tf_cell_count(tf_cycles(costs, &costs->total)));
    json_object_set_new(summary, "cycle_model", tf_cell_take(tf_cost_model_describe(profile)));
    g_autofree char *caveat = tf_cycles_caveat(profile, costs);
    if (!caveat)
        return true;
    json_array_append_new(json_object_get(summary, "warnings"), tf_cell_text(caveat));
    /* The profile's own warnings have been said by now. A diff says those of its summaries. */
    if (options->traces[1])
        tr_say("%s: warning: %s", tf_input_name(profile->path), caveat);
    else if (!options->old_path && !tf_format_is_for_people(options->format))
        tf_warn("%s", caveat);
    return true;
}
