/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "regions.h"

#include "filter/walk/walk.h"

static bool has_run(const tf_profile *profile, uint32_t mark)
{
    return tf_selection_has_process(&profile->selection,
                                    tr_mark_at(profile->tables, mark)->process) &&
           tr_tally_mark(tr_trace_tally(profile->trace), mark) > 0;
}

bool tf_has_mark(const tf_profile *profile, enum tr_mark_type type)
{
    for (uint32_t i = 0; i < profile->tables->marks->len; i++)
        if (tr_mark_at(profile->tables, i)->type == type && has_run(profile, i))
            return true;
    return false;
}

static uint32_t add(tf_regions *regions, enum tr_region_kind kind, const char *name)
{
    g_array_append_vals(regions->list, &(struct tf_region){ kind, name }, 1);
    return regions->list->len - 1;
}

static void add_named(tf_regions *regions, const tf_profile *profile)
{
    g_autoptr(GHashTable) first_marks = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < regions->tables->marks->len; i++) {
        const struct tr_mark *mark = tr_mark_at(regions->tables, i);
        regions->of_mark[i] = TR_NONE;
        if ((mark->type != TR_MARK_BEGIN && mark->type != TR_MARK_END) || !has_run(profile, i))
            continue;
        const uint32_t *known = g_hash_table_lookup(first_marks, mark->name);
        regions->of_mark[i] = known ? *known : add(regions, TR_REGION_NAMED, mark->name);
        g_hash_table_insert(first_marks, (char *)mark->name, &regions->of_mark[i]);
    }
}

/* A program that both toggles and starts measures what it toggles, so that gets the plain name. */
static void add_foreign(tf_regions *regions, const tf_profile *profile)
{
    bool toggles = tf_has_mark(profile, TR_MARK_TOGGLE);
    bool starts = tf_has_mark(profile, TR_MARK_START) || tf_has_mark(profile, TR_MARK_STOP);
    const char *started = toggles ? "callgrind-started" : "callgrind";
    uint32_t *of_kind = regions->of_kind;
    of_kind[TR_REGION_TOGGLED] = toggles ? add(regions, TR_REGION_TOGGLED, "callgrind") : TR_NONE;
    of_kind[TR_REGION_STARTED] = starts ? add(regions, TR_REGION_STARTED, started) : TR_NONE;
    of_kind[TR_REGION_SSC] =
        tf_has_mark(profile, TR_MARK_SSC) ? add(regions, TR_REGION_SSC, "ssc") : TR_NONE;
}

bool tf_observe_onwards(const tf_profile *profile, const struct tf_observer *observer,
                        GError **error)
{
    uint32_t nprocesses = profile->selection.windows ? profile->tables->processes->len : 0;
    g_autofree struct tf_window *windows = g_new(struct tf_window, nprocesses);
    for (uint32_t process = 0; process < nprocesses; process++)
        windows[process] =
            (struct tf_window){ profile->selection.windows[process].start, UINT64_MAX };
    struct tf_selection onwards = { profile->selection.process, TR_NONE, .windows = windows };
    return tf_observe(profile->trace, &onwards, observer, error);
}

static bool note_request(const struct tf_walk_event *event, void *data)
{
    tf_regions *regions = data;
    struct tf_request request = { TR_NO_ACTION, event->thread, event->at };
    if (tr_step_kind(event->step) == TR_STEP_MARK) {
        enum tr_mark_type type = tr_mark_at(regions->tables, tr_step_operand(event->step))->type;
        struct tr_region_effect effect = tr_mark_effect(type, 0);
        if (effect.kind != TR_REGION_STARTED)
            return true;
        request.action = effect.action;
    } else if (tr_step_kind(event->step) != TR_STEP_EXEC) {
        return true;
    }
    g_array_append_val(regions->requests->pdata[event->process], request);
    return true;
}

static void free_requests(void *requests)
{
    g_array_unref(requests);
}

tf_regions *tf_regions_new(const tf_profile *profile, GError **error)
{
    g_autoptr(tf_regions) regions = g_new0(tf_regions, 1);
    regions->tables = tr_trace_tables(profile->trace);
    regions->list = g_array_new(FALSE, FALSE, sizeof(struct tf_region));
    regions->of_mark = g_new(uint32_t, regions->tables->marks->len);
    regions->requests = g_ptr_array_new_with_free_func(free_requests);
    for (uint32_t process = 0; process < regions->tables->processes->len; process++)
        g_ptr_array_add(regions->requests, g_array_new(FALSE, FALSE, sizeof(struct tf_request)));
    add_named(regions, profile);
    add_foreign(regions, profile);

    struct tf_observer observer = { .visit = note_request, .needs_marks = true, .data = regions };
    if ((regions->of_kind[TR_REGION_STARTED] != TR_NONE || tf_has_mark(profile, TR_MARK_ZERO)) &&
        !tf_observe_onwards(profile, &observer, error))
        return NULL;
    return g_steal_pointer(&regions);
}

void tf_regions_free(tf_regions *regions)
{
    if (!regions)
        return;
    g_array_unref(regions->list);
    g_ptr_array_unref(regions->requests);
    g_free(regions->of_mark);
    g_free(regions);
}
