/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "regions.h"

#include "filter/walk/walk.h"

static bool has_run(const tr_profile *profile, uint32_t mark)
{
    return tr_selection_has_process(&profile->selection, tr_mark_at(profile->tables, mark)->process) &&
           tr_tally_mark(tr_trace_tally(profile->trace), mark) > 0;
}

bool tr_has_mark(const tr_profile *profile, enum tr_mark_type type)
{
    for (uint32_t i = 0; i < profile->tables->marks->len; i++)
        if (tr_mark_at(profile->tables, i)->type == type && has_run(profile, i))
            return true;
    return false;
}

static uint32_t add(tr_regions *regions, enum tr_region_kind kind, const char *name)
{
    g_array_append_vals(regions->list, &(struct tr_region){ kind, name }, 1);
    return regions->list->len - 1;
}

static void add_named(tr_regions *regions, const tr_profile *profile)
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

/* A program that toggles as well as starts measures what it toggles. */
static void add_foreign(tr_regions *regions, const tr_profile *profile)
{
    bool toggles = tr_has_mark(profile, TR_MARK_TOGGLE);
    bool starts = tr_has_mark(profile, TR_MARK_START) || tr_has_mark(profile, TR_MARK_STOP);
    const char *started = toggles ? "callgrind-started" : "callgrind";
    uint32_t *of_kind = regions->of_kind;
    of_kind[TR_REGION_TOGGLED] = toggles ? add(regions, TR_REGION_TOGGLED, "callgrind") : TR_NONE;
    of_kind[TR_REGION_STARTED] = starts ? add(regions, TR_REGION_STARTED, started) : TR_NONE;
    of_kind[TR_REGION_SSC] =
        tr_has_mark(profile, TR_MARK_SSC) ? add(regions, TR_REGION_SSC, "ssc") : TR_NONE;
}

bool tr_observe_onwards(const tr_profile *profile, const struct tr_observer *observer,
                        GError **error)
{
    uint32_t nprocesses = profile->selection.windows ? profile->tables->processes->len : 0;
    g_autofree struct tr_window *windows = g_new(struct tr_window, nprocesses);
    for (uint32_t process = 0; process < nprocesses; process++)
        windows[process] = (struct tr_window){ profile->selection.windows[process].start, UINT64_MAX };
    struct tr_selection onwards = { profile->selection.process, TR_NONE, .windows = windows };
    return tr_observe(profile->trace, &onwards, observer, error);
}

static bool note_request(const struct tr_walk_event *event, void *data)
{
    tr_regions *regions = data;
    struct tr_request request = { TR_REQUEST_EXEC, event->thread, event->at };
    if (tr_step_kind(event->step) == TR_STEP_MARK) {
        enum tr_mark_type type = tr_mark_at(regions->tables, tr_step_operand(event->step))->type;
        if (type != TR_MARK_START && type != TR_MARK_STOP && type != TR_MARK_ZERO)
            return true;
        request.kind = type == TR_MARK_START  ? TR_REQUEST_START
                       : type == TR_MARK_STOP ? TR_REQUEST_STOP
                                              : TR_REQUEST_ZERO;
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

tr_regions *tr_regions_new(const tr_profile *profile, GError **error)
{
    g_autoptr(tr_regions) regions = g_new0(tr_regions, 1);
    regions->tables = tr_trace_tables(profile->trace);
    regions->list = g_array_new(FALSE, FALSE, sizeof(struct tr_region));
    regions->of_mark = g_new(uint32_t, regions->tables->marks->len);
    regions->requests = g_ptr_array_new_with_free_func(free_requests);
    for (uint32_t process = 0; process < regions->tables->processes->len; process++)
        g_ptr_array_add(regions->requests, g_array_new(FALSE, FALSE, sizeof(struct tr_request)));
    add_named(regions, profile);
    add_foreign(regions, profile);

    struct tr_observer observer = { .visit = note_request, .needs_marks = true, .data = regions };
    if ((regions->of_kind[TR_REGION_STARTED] != TR_NONE || tr_has_mark(profile, TR_MARK_ZERO)) &&
        !tr_observe_onwards(profile, &observer, error))
        return NULL;
    return g_steal_pointer(&regions);
}

void tr_regions_free(tr_regions *regions)
{
    if (!regions)
        return;
    g_array_unref(regions->list);
    g_ptr_array_unref(regions->requests);
    g_free(regions->of_mark);
    g_free(regions);
}
