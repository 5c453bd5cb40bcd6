/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis.h"

#include "filter/walk/walk.h"

#define MAX_PHASES 200

/* Only the tree uses an activation's tag, and none of them ends a replay early. */
enum { GRAPH, TREE, FLOW, WORKING_SET, NOBSERVERS };

static bool visit(const struct tf_walk_event *event, void *data)
{
    const struct tf_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        observers[i].visit(event, observers[i].data);
    return true;
}

static void enter(struct tf_activation *activation, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    const struct tf_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        if (observers[i].enter)
            observers[i].enter(activation, stack, at, observers[i].data);
}

static void leave(struct tf_activation *activation, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    const struct tf_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        if (observers[i].leave)
            observers[i].leave(activation, stack, at, observers[i].data);
}

tf_survey *tf_survey_new(tf_sites *sites, GError **error)
{
    const tf_profile *profile = sites->profile;
    struct tf_observer observers[NOBSERVERS];
    g_autoptr(tf_survey) survey = g_new(tf_survey, 1);
    survey->graph = tf_graph_start(profile, false, &observers[GRAPH]);
    survey->tree = tf_tree_start(profile, false, &observers[TREE]);
    survey->flow = tf_flow_start(sites, &observers[FLOW]);
    survey->working_set =
        tf_working_set_new(profile, tf_total(&profile->counts->totals) / MAX_PHASES + 1);
    observers[WORKING_SET] =
        (struct tf_observer){ .visit = tf_working_set_visit, .data = survey->working_set };
    struct tf_observer all = { visit, enter, leave, .needs_accesses = true, .data = observers };
    if (!tf_observe(profile->trace, &profile->selection, &all, error))
        return NULL;
    tf_flow_finish(survey->flow);
    return g_steal_pointer(&survey);
}

void tf_survey_free(tf_survey *survey)
{
    if (!survey)
        return;
    tf_working_set_free(survey->working_set);
    tf_flow_free(survey->flow);
    tf_tree_free(survey->tree);
    tf_graph_free(survey->graph);
    g_free(survey);
}
