/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis.h"

#include "filter/walk/walk.h"

#define MAX_PHASES 200

/* Only the tree uses a frame's tag, and none of them ends a walk early. */
enum { GRAPH, TREE, FLOW, CALL_SITES, NOBSERVERS };

struct walk {
    struct tf_observer observers[NOBSERVERS];
    tf_tree *tree;
    uint32_t first_thread; /* as in tf_other_nodes */
    uint64_t thread;       /* a repeat's event does not tell it, so it is the walk's state */
};

static bool visit(const struct tf_walk_event *event, void *data)
{
    struct walk *walk = data;
    if (tr_step_kind(event->step) == TR_STEP_THREAD)
        walk->thread = event->thread;
    if (walk->first_thread && event->ninsns)
        tf_tree_set_root(walk->tree, event->stack, walk->first_thread + walk->thread);
    for (size_t i = 0; i < NOBSERVERS; i++)
        walk->observers[i].visit(event, walk->observers[i].data);
    return true;
}

static void enter(struct tf_frame *frame, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    const struct tf_observer *observers = ((struct walk *)data)->observers;
    for (size_t i = 0; i < NOBSERVERS; i++)
        if (observers[i].enter)
            observers[i].enter(frame, stack, at, observers[i].data);
}

static void leave(struct tf_frame *frame, const struct tf_call_stack *stack, uint64_t at,
                  void *data)
{
    const struct tf_observer *observers = ((struct walk *)data)->observers;
    for (size_t i = 0; i < NOBSERVERS; i++)
        if (observers[i].leave)
            observers[i].leave(frame, stack, at, observers[i].data);
}

static bool has_several_threads(const tf_profile *profile)
{
    uint32_t nthreads = 0;
    for (uint32_t i = 0; i < profile->tables->threads->len; i++)
        nthreads += tf_total(&profile->counts->threads[i]) > 0;
    return nthreads > 1;
}

static void enter_instructions(tf_ledger *ledger, const tf_graph *graph)
{
    ledger->total.of[TF_IN_INSNS] = graph->total;
    for (uint32_t i = 0; i < ledger->profile->functions->list->len; i++) {
        ledger->self[i].of[TF_IN_INSNS] = graph->costs[i].self;
        ledger->inclusive[i].of[TF_IN_INSNS] = graph->costs[i].inclusive;
    }
}

tf_analysis *tf_analysis_new(tf_code_map *map, GError **error)
{
    const tf_profile *profile = map->profile;
    struct walk walk = { .first_thread =
                             has_several_threads(profile) ? profile->functions->limit : 0 };
    struct tf_observer *observers = walk.observers;
    g_autoptr(tf_analysis) analysis = g_new0(tf_analysis, 1);
    analysis->others =
        (struct tf_other_nodes){ walk.first_thread,
                                 profile->functions->limit + profile->tables->threads->len };
    analysis->graph = tf_graph_start(profile, TF_GRAPH_COSTS, &observers[GRAPH]);
    analysis->tree = walk.tree = tf_tree_start(profile, NULL, &observers[TREE]);
    analysis->flow = tf_flow_start(map, &observers[FLOW]);
    analysis->call_sites = tf_call_sites_start(map, &observers[CALL_SITES]);
    analysis->working_set =
        tf_working_set_new(profile, tf_total(&profile->counts->totals) / MAX_PHASES + 1);
    struct tf_observer all = { visit,
                               enter,
                               leave,
                               .needs_sites = true,
                               .takes_repeats = true,
                               .state = walk.first_thread ? &walk.thread : NULL,
                               .data = &walk };
    struct tf_observer in_order = { .visit = tf_working_set_visit,
                                    .needs_accesses = true,
                                    .data = analysis->working_set };
    if (!tf_observe(profile->trace, &profile->selection, &all, error) ||
        !tf_observe(profile->trace, &profile->selection, &in_order, error))
        return NULL;
    analysis->ledger =
        tf_ledger_new(map, analysis->call_sites, analysis->tree, analysis->others, error);
    if (!analysis->ledger)
        return NULL;
    enter_instructions(analysis->ledger, analysis->graph);
    tf_flow_finish(analysis->flow);
    tf_call_sites_finish(analysis->call_sites);
    return g_steal_pointer(&analysis);
}

void tf_analysis_free(tf_analysis *analysis)
{
    if (!analysis)
        return;
    tf_working_set_free(analysis->working_set);
    tf_ledger_free(analysis->ledger);
    tf_call_sites_free(analysis->call_sites);
    tf_flow_free(analysis->flow);
    tf_tree_free(analysis->tree);
    tf_graph_free(analysis->graph);
    g_free(analysis);
}
