/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "region_cycles.h"

#include "common/text.h"
#include "filter/cost/shown.h"
#include "filter/cost/simulator.h"
#include "filter/walk/walk.h"
#include "tracker.h"

struct estimate {
    tf_simulator *simulator;
    const struct tf_counters *weights;
    bool with_threads;
    struct tf_tracker *of_cycles, *of_unsimulated;
    struct tf_region_cycles *regions;
};

static void add_cycles(const struct tf_region_entry *entry, void *data)
{
    struct estimate *estimate = data;
    estimate->regions[entry->region].cycles += tf_entry_share(entry, estimate->with_threads);
}

static void add_unsimulated(const struct tf_region_entry *entry, void *data)
{
    struct estimate *estimate = data;
    estimate->regions[entry->region].nunsimulated += tf_entry_share(entry, estimate->with_threads);
}

static bool follow(const struct tf_walk_event *event, void *data)
{
    struct estimate *estimate = data;
    struct tf_counters counters = { .of[TF_BIM] = tf_simulator_lands(estimate->simulator, event) };
    tf_simulator_run(estimate->simulator, event, &counters, NULL);
    tf_tracker_weigh(estimate->of_cycles, event, tf_counters_weigh(&counters, estimate->weights));
    tf_tracker_weigh(estimate->of_unsimulated, event, tf_unsimulated(&counters));
    return true;
}

struct tf_region_cycles *tf_region_cycles_new(const tf_profile *profile, const tf_regions *regions,
                                              GError **error)
{
    g_autoptr(tf_simulator) simulator = tf_simulator_new(profile);
    g_autofree struct tf_region_cycles *cycles =
        g_new0(struct tf_region_cycles, regions->list->len + 1);
    struct estimate estimate = { simulator, &tf_cost_model(profile->options)->weights,
                                 profile->selection.with_threads, .regions = cycles };
    estimate.of_cycles = tf_tracker_new(regions, NULL, add_cycles, &estimate);
    estimate.of_unsimulated = tf_tracker_new(regions, NULL, add_unsimulated, &estimate);
    struct tf_observer observer = {
        .visit = follow, .needs_accesses = true, .needs_marks = true, .data = &estimate
    };
    bool done =
        !regions->list->len || tf_observe(profile->trace, &profile->selection, &observer, error);
    tf_tracker_finish(estimate.of_cycles);
    tf_tracker_finish(estimate.of_unsimulated);
    return done ? g_steal_pointer(&cycles) : NULL;
}

char *tf_region_cycles_caveat(const tf_profile *profile, const tf_regions *regions,
                              const struct tf_region_sums *sums,
                              const struct tf_region_cycles *cycles)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < regions->list->len; i++)
        if (tf_is_much_unsimulated(cycles[i].nunsimulated, sums[i].ninsns))
            g_ptr_array_add(names, g_strdup_printf("'%s'", tf_region_at(regions, i)->name));
    if (!names->len)
        return NULL;
    g_autofree char *list = tr_first_few(names);
    return g_strdup_printf("the cycles of region%s %s are too low, as unlogged code has no misses; "
                           "%s",
                           names->len > 1 ? "s" : "", list, tf_unlogged_advice(profile));
}
