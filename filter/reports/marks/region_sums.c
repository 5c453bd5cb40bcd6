/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "region_sums.h"

#include <inttypes.h>

#include "filter/profile/blind_spots.h"
#include "filter/walk/walk.h"
#include "tracker.h"

/* The most that a compiler puts between two requests, or two of clang's __SSC_MARKs. */
#define CALLGRIND_SETUP_NINSNS 16
#define SSC_SETUP_NINSNS 2

static const struct {
    const char *opener, *closer;
    uint64_t setup_ninsns;
} kinds[TR_REGION_KINDS] = {
    [TR_REGION_NAMED] = { "TR_BEGIN", "TR_END", 0 },
    [TR_REGION_TOGGLED] = { "CALLGRIND_TOGGLE_COLLECT", "second toggle", CALLGRIND_SETUP_NINSNS },
    [TR_REGION_STARTED] = { "CALLGRIND_START_INSTRUMENTATION", "stop", CALLGRIND_SETUP_NINSNS },
    [TR_REGION_SSC] = { "SSC mark 0x111", "SSC mark 0x222", SSC_SETUP_NINSNS },
};

struct summing {
    const tf_profile *profile;
    const tf_regions *regions;
    struct tf_region_sums *sums;
};

static bool began_before_window(const tf_profile *profile, const struct tf_region_entry *entry)
{
    const struct tf_window *windows = profile->selection.windows;
    return windows &&
           entry->start <= windows[tr_thread_at(profile->tables, entry->thread)->process].start;
}

static void add_entry(const struct tf_region_entry *entry, void *data)
{
    struct summing *summing = data;
    struct tf_region_sums *sums = &summing->sums[entry->region];
    bool with_threads = summing->profile->selection.with_threads;
    uint64_t ninsns = with_threads ? entry->nall : entry->ninsns;
    sums->nspanned += entry->nspanned;
    sums->ninsns += tf_entry_share(entry, with_threads);
    sums->nkernel += tf_entry_kernel_share(entry, with_threads);
    if (!entry->is_selected && !ninsns)
        return;
    sums->nunended += entry->balance == TF_NEVER_ENDED;
    sums->nunbegun += entry->balance == TF_NEVER_BEGUN;
    if (entry->balance == TF_NEVER_BEGUN)
        return;
    sums->min = sums->nentries++ ? MIN(sums->min, ninsns) : ninsns;
    sums->max = MAX(sums->max, ninsns);
    sums->of_entries += (double)ninsns;
    sums->nempty +=
        !entry->is_leftover &&
        ninsns <= kinds[tf_region_at(summing->regions, entry->region)->kind].setup_ninsns &&
        !began_before_window(summing->profile, entry);
}

static bool follow(const struct tf_walk_event *event, void *tracker)
{
    tf_tracker_follow(tracker, event);
    return true;
}

static bool observe_selection(const tf_profile *profile, const struct tf_observer *observer,
                              GError **error)
{
    return tf_observe(profile->trace, &profile->selection, observer, error);
}

static struct tf_region_sums *
add_up(const tf_profile *profile, const tf_regions *regions,
       bool (*observe)(const tf_profile *, const struct tf_observer *, GError **), GError **error)
{
    g_autofree struct tf_region_sums *sums = g_new0(struct tf_region_sums, regions->list->len + 1);
    struct summing summing = { profile, regions, sums };
    struct tf_tracker *tracker = tf_tracker_new(regions, NULL, add_entry, &summing);
    struct tf_observer observer = {
        .visit = follow, .needs_marks = true, .takes_totals = true, .data = tracker
    };
    bool done = !regions->list->len || observe(profile, &observer, error);
    tf_tracker_finish(tracker);
    return done ? g_steal_pointer(&sums) : NULL;
}

struct tf_region_sums *tf_region_sums_new(const tf_profile *profile, const tf_regions *regions,
                                          GError **error)
{
    return add_up(profile, regions, observe_selection, error);
}

static char *describe_empty(const struct tf_region *region, const struct tf_region_sums *sums)
{
    g_autofree char *how_often = sums->nempty == sums->nentries
                                     ? g_strdup("")
                                     : g_strdup_printf(" in %" PRIu64 " of %" PRIu64 " entries",
                                                       sums->nempty, sums->nentries);
    return g_strdup_printf("region '%s' is empty%s%s: its code may have been optimised away; "
                           "TR_KEEP(value) keeps a result and TR_OPAQUE(variable) hides an input",
                           region->name,
                           region->kind == TR_REGION_NAMED ? "" : " but for its marks' set-up",
                           how_often);
}

static char *describe_unbalanced(const struct tf_region *region, uint64_t count, const char *found,
                                 const char *missing, const char *outcome)
{
    return g_strdup_printf("region '%s' is unbalanced: %s had no %s in its thread (%" PRIu64
                           " time%s), and %s",
                           region->name, found, missing, count, count == 1 ? "" : "s", outcome);
}

static void warn(tf_profile *profile, const struct tf_region *region,
                 const struct tf_region_sums *sums)
{
    const char *opener = kinds[region->kind].opener, *closer = kinds[region->kind].closer;
    GPtrArray *warnings = profile->warnings;
    if (region->is_dump && !sums->nentries && !profile->selection.windows)
        g_ptr_array_add(
            warnings,
            g_strdup_printf("dump '%s' is empty: no %s was in force since the last dump or zero",
                            region->name, opener));
    if (region->name_status == TR_TEXT_NULL)
        tf_profile_warn(profile, "a region's name was a null pointer, and is taken to be empty");
    if (region->name_status == TR_TEXT_CUT)
        tf_profile_warn(profile,
                        "the name of region '%.40s...' was cut at 1 MiB, so others that start the "
                        "same count as it",
                        region->name);
    if (sums->nempty)
        g_ptr_array_add(warnings, describe_empty(region, sums));
    if (sums->nunended)
        g_ptr_array_add(warnings, describe_unbalanced(region, sums->nunended, opener, closer,
                                                      "counts until the end"));
    if (sums->nunbegun)
        g_ptr_array_add(warnings,
                        describe_unbalanced(region, sums->nunbegun, closer, opener, "is ignored"));
}

bool tf_regions_warn(tf_profile *profile, const tf_regions *regions, const bool *wanted,
                     GError **error)
{
    g_autofree struct tf_region_sums *sums = add_up(profile, regions, tf_observe_onwards, error);
    for (uint32_t i = 0; sums && i < regions->list->len; i++)
        if (!wanted || wanted[i])
            warn(profile, tf_region_at(regions, i), &sums[i]);
    return sums != NULL;
}

/* With --function or --region, the selection has left other threads out, and warns of that. */
char *tf_region_describe_threads(const char *name, const struct tf_region_sums *sums)
{
    if (sums->nspanned <= sums->ninsns)
        return NULL;
    g_autofree char *number = tf_grouped((int64_t)(sums->nspanned - sums->ninsns));
    return g_strdup_printf("other threads ran %s instructions while region '%s' was open, and are "
                           "left out; --with-threads counts them",
                           number, name);
}

const char *tf_regions_note(const tf_regions *regions, const bool *wanted)
{
    for (uint32_t i = 0; i < regions->list->len; i++) {
        enum tr_region_kind kind = tf_region_at(regions, i)->kind;
        if ((!wanted || wanted[i]) && (kind == TR_REGION_TOGGLED || kind == TR_REGION_STARTED))
            return "Callgrind's macros put about ten set-up instructions inside each entry of "
                   "their region";
    }
    return NULL;
}
