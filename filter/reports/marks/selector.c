/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "selector.h"

#include "filter/base/suggest.h"
#include "filter/walk/walk.h"
#include "region_sums.h"
#include "tracker.h"

struct region_selector {
    struct tf_selector selector;
    tf_regions *regions;
    bool *wanted; /* by region */
    struct tf_tracker *tracker;
    bool admits_marks;
};

static bool admit(struct tf_selector *base, const struct tf_walk_event *event)
{
    struct region_selector *selector = (struct region_selector *)base;
    struct tf_region_status status = tf_tracker_follow(selector->tracker, event);
    return (status.is_inside || event->joins) && (!status.is_mark || selector->admits_marks);
}

static bool holds(const struct tf_selector *base, uint32_t thread, bool when_all)
{
    return tf_tracker_holds(((const struct region_selector *)base)->tracker, thread, when_all);
}

static void rewind_selector(struct tf_selector *base)
{
    struct region_selector *selector = (struct region_selector *)base;
    g_clear_pointer(&selector->tracker, tf_tracker_finish);
    selector->tracker = tf_tracker_new(selector->regions, selector->wanted, NULL, NULL);
}

static void free_selector(struct tf_selector *base)
{
    struct region_selector *selector = (struct region_selector *)base;
    g_clear_pointer(&selector->tracker, tf_tracker_finish);
    tf_regions_free(selector->regions);
    g_free(selector->wanted);
    g_free(selector);
}

static bool want(struct region_selector *selector, const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    bool found = false;
    for (uint32_t i = 0; i < selector->regions->list->len; i++) {
        const struct tf_region *candidate = tf_region_at(selector->regions, i);
        g_ptr_array_add(known, (char *)candidate->name);
        if (g_str_equal(candidate->name, name) ||
            (candidate->is_dump && g_str_equal(name, "callgrind")))
            found = selector->wanted[i] = true;
    }
    if (found)
        return true;
    if (!known->len)
        return tf_fail(error, "no region is named '%s': the process ran no TR_BEGIN", name);
    g_autofree char *near = tf_suggest(name, known);
    return tf_fail(error, "no region is named '%s'%s", name,
                   *near ? near : "; see --report regions");
}

bool tf_select_regions(tf_profile *profile, const GPtrArray *names, GError **error)
{
    tf_regions *regions = tf_regions_new(profile, error);
    if (!regions)
        return false;
    struct region_selector *selector = g_new(struct region_selector, 1);
    *selector = (struct region_selector){ .selector = { .admit = admit,
                                                        .holds = holds,
                                                        .rewind = rewind_selector,
                                                        .free = free_selector },
                                          .regions = regions,
                                          .wanted = g_new0(bool, regions->list->len) };
    g_autofree char *words = g_strconcat("--region ", names->pdata[0], NULL);
    tf_selection_add_selector(&profile->selection, &selector->selector, words);
    for (guint i = 1; i < names->len; i++)
        tf_selection_describe(&profile->selection, "--region %s", (char *)names->pdata[i]);
    for (guint i = 0; i < names->len; i++)
        if (!want(selector, names->pdata[i], error))
            return false;
    const char *note = tf_regions_note(regions, selector->wanted);
    if (note)
        g_ptr_array_add(profile->warnings, g_strdup(note));
    return tf_regions_warn(profile, regions, selector->wanted, error);
}

#define MAX_PENDING 4096

struct mark_walk {
    const struct tr_tables *tables;
    tf_hit_visitor *visit;
    void *data;
    GArray *pending;  /* struct tf_mark_hit: any of probes, then at most one other */
    bool is_selected; /* the step of the last of them */
    GString *text;    /* its operand's, which may not outlast its event */
};

static void settle(struct mark_walk *walk, bool is_selected)
{
    for (guint i = 0; is_selected && i < walk->pending->len; i++)
        walk->visit(&g_array_index(walk->pending, struct tf_mark_hit, i), walk->data);
    g_array_set_size(walk->pending, 0);
}

/*
 * A mark is judged by its instruction, since only that tells which function and file it is in. A
 * probed one may fault and not come next, and then the mark's own step decides.
 */
static bool find_hit(const struct tf_walk_event *event, void *data)
{
    struct mark_walk *walk = data;
    enum tr_step_kind kind = tr_step_kind(event->step);
    if (walk->pending->len) {
        const struct tf_mark_hit *last =
            &g_array_index(walk->pending, struct tf_mark_hit, walk->pending->len - 1);
        bool is_full = last->mark->type != TR_MARK_PROBE || walk->pending->len == MAX_PENDING;
        if (kind == TR_STEP_SIGNAL || event->thread != last->thread ||
            (kind == TR_STEP_MARK && is_full))
            settle(walk, walk->is_selected);
        else if (event->ninsns)
            settle(walk, event->selected);
    }
    if (kind != TR_STEP_MARK)
        return true;
    uint32_t number = tr_step_operand(event->step);
    struct tf_mark_hit hit = { number, event->thread, tr_mark_at(walk->tables, number),
                               .at = event->at };
    if (tr_mark_has_operand(hit.mark->type))
        hit.operand = *tf_event_operand(event);
    if (hit.operand.text)
        hit.operand.text = g_string_assign(walk->text, hit.operand.text)->str;
    g_array_append_val(walk->pending, hit);
    walk->is_selected = event->selected;
    return true;
}

static void admit_marks(const struct tf_selection *selection, bool admits)
{
    for (struct tf_selector *selector = selection->selectors; selector; selector = selector->next)
        if (selector->admit == admit)
            ((struct region_selector *)selector)->admits_marks = admits;
}

bool tf_walk_marks(const tf_profile *profile, tf_hit_visitor *visit, void *data, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct tf_mark_hit));
    struct mark_walk walk = { profile->tables, visit, data, pending, .text = text };
    struct tf_observer observer = { .visit = find_hit, .takes_totals = true, .data = &walk };
    admit_marks(&profile->selection, true);
    bool done = !profile->tables->marks->len ||
                tf_observe(profile->trace, &profile->selection, &observer, error);
    admit_marks(&profile->selection, false);
    settle(&walk, walk.is_selected);
    return done;
}
