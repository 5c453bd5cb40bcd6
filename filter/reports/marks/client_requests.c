/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What becomes of a count is decided by the zero or dump after it, so all are gathered first. */
#include "client_requests.h"

#include "filter/walk/walk.h"

struct process_scan {
    bool has_run, is_started;
    uint32_t ntoggled; /* threads */
    bool has_counted;  /* since its latest zero or dump */
};

struct scan {
    tf_regions *regions;
    struct process_scan *processes;
    bool *is_toggled;  /* by thread */
    GHashTable *dumps; /* 1 + the region, by name */
};

static void follow_counting(struct scan *scan, const struct tf_walk_event *event,
                            enum tr_region_action action)
{
    struct process_scan *process = &scan->processes[event->process];
    bool *is_toggled = &scan->is_toggled[event->thread];
    if (action == TR_TOGGLES || (action == TR_NO_ACTION && *is_toggled))
        process->ntoggled += (*is_toggled = !*is_toggled) ? 1 : -1;
    if (action == TR_OPENS || action == TR_CLOSES || action == TR_NO_ACTION)
        process->is_started = action == TR_OPENS;
    if (action == TR_ZEROES || action == TR_DUMPS)
        process->has_counted = false;
    process->has_counted |= scan->regions->counted_kind == TR_REGION_TOGGLED ? process->ntoggled > 0
                                                                             : process->is_started;
}

static void add_request(struct scan *scan, const struct tf_walk_event *event,
                        enum tr_region_action action, uint32_t mark)
{
    struct tf_request request = { action, event->thread, event->at, .mark = mark };
    follow_counting(scan, event, action);
    if (action != TR_TOGGLES)
        g_array_append_val(scan->regions->requests[event->process].list, request);
}

static bool note_request(const struct tf_walk_event *event, void *data)
{
    struct scan *scan = data;
    enum tr_step_kind kind = tr_step_kind(event->step);
    if (kind == TR_STEP_MARK) {
        uint32_t mark = tr_step_operand(event->step);
        struct tr_region_effect effect =
            tr_mark_effect(tr_mark_at(scan->regions->tables, mark)->type, 0);
        if (effect.kind == TR_REGION_STARTED || effect.kind == TR_REGION_TOGGLED)
            add_request(scan, event, effect.action, mark);
    } else if (kind == TR_STEP_EXEC) {
        add_request(scan, event, TR_NO_ACTION, TR_NONE);
    }
    bool *has_run = &scan->processes[event->process].has_run;
    if (scan->regions->starts_unasked && (kind == TR_STEP_EXEC || !*has_run))
        add_request(scan, event, TR_OPENS, TR_NONE);
    *has_run = true;
    return true;
}

static uint32_t dump_named(struct scan *scan, const char *name)
{
    tf_regions *regions = scan->regions;
    uint32_t ordinal = GPOINTER_TO_UINT(g_hash_table_lookup(scan->dumps, name));
    if (!ordinal) {
        char *kept = g_string_chunk_insert(regions->names, name);
        ordinal = 1 + tf_regions_add(regions, (struct tf_region){ regions->counted_kind, kept,
                                                                  .is_dump = true });
        g_hash_table_insert(scan->dumps, kept, GUINT_TO_POINTER(ordinal));
    }
    return ordinal - 1;
}

/* `*period` is left at the last, which no request ends. */
static void name_periods(struct scan *scan, GArray *requests, struct tf_period **period)
{
    unsigned ndumps = 0;
    for (guint i = 0; i < requests->len; i++) {
        struct tf_request *request = &g_array_index(requests, struct tf_request, i);
        if (!tf_request_ends_period(scan->regions, request))
            continue;
        **period = (struct tf_period){ request->action == TR_DUMPS, TR_NONE };
        if (request->action == TR_DUMPS) {
            const char *name = tr_mark_at(scan->regions->tables, request->mark)->name;
            g_autofree char *numbered = g_strdup_printf("dump-%u", ++ndumps);
            (*period)->dump = dump_named(scan, *name ? name : numbered);
        }
        *period = &request->next;
    }
}

static void plan_process(struct scan *scan, uint32_t process, bool dumps)
{
    tf_regions *regions = scan->regions;
    struct tf_period *last = &regions->requests[process].first;
    name_periods(scan, regions->requests[process].list, &last);
    *last = (struct tf_period){ true, regions->of_kind[regions->counted_kind] };
    if (dumps && scan->processes[process].has_counted)
        last->dump = dump_named(scan, "callgrind-end");
}

/* A program that both toggles and starts measures what it toggles, so that gets the plain name. */
static void add_undivided(tf_regions *regions, const tf_profile *profile, bool dumps)
{
    bool toggles = tf_has_mark(profile, TR_MARK_TOGGLE),
         starts = tf_has_mark(profile, TR_MARK_START);
    bool has_started = starts || tf_has_mark(profile, TR_MARK_STOP);
    regions->counted_kind = toggles ? TR_REGION_TOGGLED : TR_REGION_STARTED;
    regions->starts_unasked = dumps && !toggles && !starts;
    regions->of_kind[TR_REGION_TOGGLED] = regions->of_kind[TR_REGION_STARTED] = TR_NONE;
    if (!dumps && (toggles || has_started))
        regions->of_kind[regions->counted_kind] = tf_regions_add(
            regions, (struct tf_region){ regions->counted_kind, .name = "callgrind" });
    if (toggles && has_started)
        regions->of_kind[TR_REGION_STARTED] = tf_regions_add(
            regions, (struct tf_region){ TR_REGION_STARTED, .name = "callgrind-started" });
}

/* Dumps are numbered from the start of the process, so with any the walk may not seek. */
static bool gather(struct scan *scan, const tf_profile *profile, bool dumps, GError **error)
{
    struct tf_observer observer = {
        .visit = note_request, .needs_marks = true, .takes_totals = true, .data = scan
    };
    struct tf_selection whole = tf_selection_whole(&profile->selection);
    if (dumps)
        return tf_observe(profile->trace, &whole, &observer, error);
    return (scan->regions->of_kind[TR_REGION_STARTED] == TR_NONE &&
            !tf_has_mark(profile, TR_MARK_ZERO)) ||
           tf_observe_onwards(profile, &observer, error);
}

bool tf_regions_add_callgrind(tf_regions *regions, const tf_profile *profile, GError **error)
{
    const struct tr_tables *tables = regions->tables;
    g_autofree struct process_scan *processes = g_new0(struct process_scan, tables->processes->len);
    g_autofree bool *is_toggled = g_new0(bool, tables->threads->len);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    struct scan scan = { regions, processes, is_toggled, names };
    bool dumps = tf_has_mark(profile, TR_MARK_DUMP);
    add_undivided(regions, profile, dumps);
    if (!gather(&scan, profile, dumps, error))
        return false;
    for (uint32_t process = 0; process < tables->processes->len; process++)
        plan_process(&scan, process, dumps);
    return true;
}
