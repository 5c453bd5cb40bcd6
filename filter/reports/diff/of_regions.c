/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each region as a benchmark. */
#include "filter/reports/marks/region_sums.h"
#include "filter/reports/marks/tracker.h"
#include "parts.h"
#include "tally.h"

struct open_region {
    uint32_t region, thread;
};

/* A selector, since a walk shows those every event at which a region may open or close. */
struct follower {
    struct tf_selector selector;
    const tf_regions *regions;
    tf_tally *tally;
    struct tf_tracker *tracker;
    GArray *open;         /* struct open_region */
    uint32_t thread, set; /* `set` is that thread's; TR_NONE once `open` has changed */
};

static void note_change(uint32_t region, uint32_t thread, bool is_open, void *data)
{
    struct follower *follower = data;
    struct open_region changed = { region, thread };
    follower->thread = TR_NONE;
    if (is_open) {
        g_array_append_val(follower->open, changed);
        return;
    }
    guint at = follower->open->len - 1;
    while (memcmp(&g_array_index(follower->open, struct open_region, at), &changed,
                  sizeof changed) != 0)
        at--;
    g_array_remove_index(follower->open, at);
}

static bool covers(const struct follower *follower, const struct open_region *open,
                   const struct tf_walk_event *event)
{
    if (tf_region_at(follower->regions, open->region)->kind == TR_REGION_STARTED)
        return tr_thread_at(follower->regions->tables, open->thread)->process == event->process;
    return open->thread == event->thread || follower->tally->profile->selection.with_threads;
}

static bool admit(struct tf_selector *base, const struct tf_walk_event *event)
{
    struct follower *follower = (struct follower *)base;
    bool is_mark = tf_tracker_follow(follower->tracker, event).is_mark;
    if (follower->thread != event->thread) {
        follower->thread = event->thread;
        follower->set = TF_EMPTY_SET;
        for (guint i = 0; i < follower->open->len; i++) {
            const struct open_region *open = &g_array_index(follower->open, struct open_region, i);
            if (covers(follower, open, event))
                follower->set = tf_tally_with(follower->tally, follower->set, open->region);
        }
    }
    follower->tally->open = is_mark ? TF_EMPTY_SET : follower->set;
    return follower->tally->open != TF_EMPTY_SET;
}

/* So that the rest of the selection alone decides what --with-threads adds to it. */
static bool holds_always(const struct tf_selector *base G_GNUC_UNUSED,
                         uint32_t thread G_GNUC_UNUSED, bool when_all G_GNUC_UNUSED)
{
    return true;
}

static bool walk(tf_tally *tally, const tf_regions *regions, GError **error)
{
    struct tf_selection selection = tally->profile->selection;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct open_region));
    struct follower follower = { { admit, holds_always, .next = selection.selectors },
                                 regions,
                                 tally,
                                 .open = open,
                                 .thread = TR_NONE };
    follower.tracker = tf_tracker_new(regions, NULL, NULL, &follower);
    tf_tracker_watch(follower.tracker, note_change);
    selection.selectors = &follower.selector;
    bool done = tf_tally_walk(tally, &selection, error);
    tf_tracker_finish(follower.tracker);
    return done;
}

/* A dump may have the name of another region. */
static void add_under_own_name(json_t *benchmarks, const char *wanted, json_t *benchmark)
{
    g_autoptr(json_t) name = tf_cell_text(wanted);
    g_autofree char *key = g_strdup(json_string_value(name));
    for (int nth = 2; json_object_get(benchmarks, key); nth++) {
        g_free(key);
        key = g_strdup_printf("%s (%d)", json_string_value(name), nth);
    }
    json_object_set(benchmarks, key, benchmark);
}

json_t *tf_measure_regions(tf_profile *profile, GError **error)
{
    g_autoptr(tf_regions) regions = tf_regions_new(profile, error);
    g_autofree struct tf_region_sums *sums =
        regions ? tf_region_sums_new(profile, regions, error) : NULL;
    g_autoptr(tf_tally) tally = tf_tally_new(profile);
    if (!sums || (regions->list->len && !walk(tally, regions, error)))
        return NULL;
    g_autoptr(json_t) measured = tf_tally_benchmarks(tally, regions->list->len);
    json_t *benchmarks = json_object();
    for (uint32_t i = 0; i < regions->list->len; i++) {
        if (!sums[i].nentries)
            continue;
        const char *name = tf_region_at(regions, i)->name;
        json_object_set_new(json_array_get(measured, i), "entries",
                            tf_cell_count(sums[i].nentries));
        add_under_own_name(benchmarks, name, json_array_get(measured, i));
        char *warning = tf_region_describe_threads(name, &sums[i]);
        if (warning)
            g_ptr_array_add(profile->warnings, warning);
    }
    return benchmarks;
}
