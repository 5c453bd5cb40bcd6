/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "selector.h"

#include "filter/base/suggest.h"
#include "filter/walk/walk.h"
#include "region_sums.h"
#include "tracker.h"

struct region_gate {
    struct tf_gate gate;
    tf_regions *regions;
    bool *wanted; /* by region */
    struct tf_tracker *tracker;
    bool admits_marks;
};

static bool admit(struct tf_gate *base, const struct tf_walk_event *event)
{
    struct region_gate *gate = (struct region_gate *)base;
    enum tf_whereabouts where = tf_tracker_follow(gate->tracker, event);
    return where == TF_INSIDE || (where == TF_INSIDE_ON_MARK && gate->admits_marks);
}

static void rewind_gate(struct tf_gate *base)
{
    struct region_gate *gate = (struct region_gate *)base;
    g_clear_pointer(&gate->tracker, tf_tracker_finish);
    gate->tracker = tf_tracker_new(gate->regions, gate->wanted, NULL, NULL);
}

static void free_gate(struct tf_gate *base)
{
    struct region_gate *gate = (struct region_gate *)base;
    g_clear_pointer(&gate->tracker, tf_tracker_finish);
    tf_regions_free(gate->regions);
    g_free(gate->wanted);
    g_free(gate);
}

static bool want(struct region_gate *gate, const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    bool found = false;
    for (uint32_t i = 0; i < gate->regions->list->len; i++) {
        const char *candidate = tf_region_at(gate->regions, i)->name;
        g_ptr_array_add(known, (char *)candidate);
        if (g_str_equal(candidate, name))
            found = gate->wanted[i] = true;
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
    struct region_gate *gate = g_new(struct region_gate, 1);
    *gate =
        (struct region_gate){ .gate = { .admit = admit, .rewind = rewind_gate, .free = free_gate },
                              .regions = regions,
                              .wanted = g_new0(bool, regions->list->len) };
    g_autofree char *words = g_strconcat("--region ", names->pdata[0], NULL);
    tf_selection_add_gate(&profile->selection, &gate->gate, words);
    for (guint i = 1; i < names->len; i++)
        tf_selection_describe(&profile->selection, "--region %s", (char *)names->pdata[i]);
    for (guint i = 0; i < names->len; i++)
        if (!want(gate, names->pdata[i], error))
            return false;
    const char *note = tf_census_note(regions, gate->wanted);
    if (note)
        g_ptr_array_add(profile->warnings, g_strdup(note));
    return tf_census_warn(profile, regions, gate->wanted, error);
}

struct lookout {
    const struct tr_tables *tables;
    tf_sighting_visitor *visit;
    void *data;
    struct tf_sighting pending; /* its `mark` is NULL when there is none */
    GString *text;              /* the operand's, which may not outlast its moment */
};

/* A mark is judged by its instruction, since only that tells which function and file it is in. */
static bool look(const struct tf_walk_event *event, void *data)
{
    struct lookout *lookout = data;
    struct tf_sighting *pending = &lookout->pending;
    if (tr_step_kind(event->step) == TR_STEP_MARK) {
        uint32_t number = tr_step_operand(event->step);
        *pending = (struct tf_sighting){ .number = number,
                                         .thread = event->thread,
                                         .mark = tr_mark_at(lookout->tables, number),
                                         .at = event->at };
        if (tr_mark_has_operand(pending->mark->type))
            pending->operand = *tf_event_operand(event);
        if (pending->operand.text)
            pending->operand.text = g_string_assign(lookout->text, pending->operand.text)->str;
    } else if (pending->mark && event->ninsns) {
        if (event->selected)
            lookout->visit(pending, lookout->data);
        pending->mark = NULL;
    }
    return true;
}

static void admit_marks(const struct tf_selection *selection, bool admits)
{
    for (struct tf_gate *gate = selection->gates; gate; gate = gate->next)
        if (gate->admit == admit)
            ((struct region_gate *)gate)->admits_marks = admits;
}

bool tf_walk_marks(const tf_profile *profile, tf_sighting_visitor *visit, void *data,
                   GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct lookout lookout = { profile->tables, visit, data, .text = text };
    struct tf_observer observer = { .visit = look, .data = &lookout };
    admit_marks(&profile->selection, true);
    bool done = !profile->tables->marks->len ||
                tf_observe(profile->trace, &profile->selection, &observer, error);
    admit_marks(&profile->selection, false);
    return done;
}
