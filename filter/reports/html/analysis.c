/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis.h"

#include "filter/walk/walk.h"

#define MAX_PHASES 200

/* Only the tree uses a frame's tag, and none of them ends a walk early. */
enum { GRAPH, TREE, FLOW, NOBSERVERS };

static bool visit(const struct tf_walk_event *event, void *data)
{
    const struct tf_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        observers[i].visit(event, observers[i].data);
    return true;
}

static void enter(struct tf_frame *frame, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    const struct tf_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        if (observers[i].enter)
            observers[i].enter(frame, stack, at, observers[i].data);
}

static void leave(struct tf_frame *frame, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    const struct tf_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        if (observers[i].leave)
            observers[i].leave(frame, stack, at, observers[i].data);
}

tf_analysis *tf_analysis_new(tf_code_map *map, GError **error)
{
    const tf_profile *profile = map->profile;
    struct tf_observer observers[NOBSERVERS];
    g_autoptr(tf_analysis) analysis = g_new(tf_analysis, 1);
    analysis->graph = tf_graph_start(profile, TF_GRAPH_ARCS, &observers[GRAPH]);
    analysis->tree = tf_tree_start(profile, NULL, &observers[TREE]);
    analysis->flow = tf_flow_start(map, &observers[FLOW]);
    analysis->working_set =
        tf_working_set_new(profile, tf_total(&profile->counts->totals) / MAX_PHASES + 1);
    struct tf_observer all = {
        visit, enter, leave, .needs_sites = true, .takes_repeats = true, .data = observers
    };
    struct tf_observer in_order = { .visit = tf_working_set_visit,
                                    .needs_accesses = true,
                                    .data = analysis->working_set };
    if (!tf_observe(profile->trace, &profile->selection, &all, error) ||
        !tf_observe(profile->trace, &profile->selection, &in_order, error))
        return NULL;
    tf_flow_finish(analysis->flow);
    return g_steal_pointer(&analysis);
}

void tf_analysis_free(tf_analysis *analysis)
{
    if (!analysis)
        return;
    tf_working_set_free(analysis->working_set);
    tf_flow_free(analysis->flow);
    tf_tree_free(analysis->tree);
    tf_graph_free(analysis->graph);
    g_free(analysis);
}
