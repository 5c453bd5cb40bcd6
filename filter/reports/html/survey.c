/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "survey.h"

#include "filter/walk/walk.h"

#define MAX_PHASES 200

/* Only the tree uses an activation's tag, and none of them ends a replay early. */
enum { GRAPH, TREE, FLOW, WORKING_SET, NOBSERVERS };

static bool visit(const struct tr_walk_event *event, void *data)
{
    const struct tr_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        observers[i].visit(event, observers[i].data);
    return true;
}

static void enter(struct tr_activation *activation, const struct tr_call_stack *stack, uint64_t at,
                  void *data)
{
    const struct tr_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        if (observers[i].enter)
            observers[i].enter(activation, stack, at, observers[i].data);
}

static void leave(struct tr_activation *activation, const struct tr_call_stack *stack, uint64_t at,
                  void *data)
{
    const struct tr_observer *observers = data;
    for (size_t i = 0; i < NOBSERVERS; i++)
        if (observers[i].leave)
            observers[i].leave(activation, stack, at, observers[i].data);
}

tr_survey *tr_survey_new(tr_sites *sites, GError **error)
{
    const tr_profile *profile = sites->profile;
    struct tr_observer observers[NOBSERVERS];
    g_autoptr(tr_survey) survey = g_new(tr_survey, 1);
    survey->graph = tr_graph_start(profile, false, &observers[GRAPH]);
    survey->tree = tr_tree_start(profile, false, &observers[TREE]);
    survey->flow = tr_flow_start(sites, &observers[FLOW]);
    survey->working_set =
        tr_working_set_new(profile, tr_total(&profile->counts->totals) / MAX_PHASES + 1);
    observers[WORKING_SET] =
        (struct tr_observer){ .visit = tr_working_set_visit, .data = survey->working_set };
    struct tr_observer all = { visit, enter, leave, .needs_accesses = true, .data = observers };
    if (!tr_observe(profile->trace, &profile->selection, &all, error))
        return NULL;
    tr_flow_finish(survey->flow);
    return g_steal_pointer(&survey);
}

void tr_survey_free(tr_survey *survey)
{
    if (!survey)
        return;
    tr_working_set_free(survey->working_set);
    tr_flow_free(survey->flow);
    tr_tree_free(survey->tree);
    tr_graph_free(survey->graph);
    g_free(survey);
}
