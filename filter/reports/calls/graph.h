/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each function cost, and who called whom. */
#ifndef FILTER_REPORTS_CALLS_GRAPH_H
#define FILTER_REPORTS_CALLS_GRAPH_H

#include "common/pairs.h"
#include "filter/profile/profile.h"

struct tr_function_cost {
    uint64_t self, inclusive, calls;
};

struct tr_arc {
    struct tr_pair key;
    struct tr_call call; /* its site is TR_NONE unless the graph has places */
    uint32_t callee;
    uint64_t calls;
    uint64_t inclusive; /* of calls that were not recursive, so a callee's arcs sum to its own */
};

typedef struct tr_graph {
    struct tr_function_cost *costs; /* by function */
    uint64_t total;
    struct tr_pairs arcs;     /* struct tr_arc */
    struct tr_pairs sites;    /* by caller and site */
    struct tr_places *places; /* keyed by function; NULL unless asked for */
} tr_graph;

/* Replays the selection. NULL on failure. */
tr_graph *tr_graph_new(const tr_profile *profile, bool with_places, GError **error);
/* An empty one, which a replay of the caller's own fills through `observer`. */
tr_graph *tr_graph_start(const tr_profile *profile, bool with_places, struct tr_observer *observer);
void tr_graph_free(tr_graph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_graph, tr_graph_free)

static inline const struct tr_arc *tr_arc_at(const tr_graph *graph, uint32_t number)
{
    return tr_pairs_row(&graph->arcs, struct tr_arc, number);
}

/* Whether it has a row. Under --function, what merely leads to the chosen function has none. */
static inline bool tr_graph_shows(const tr_graph *graph, const tr_profile *profile,
                                  uint32_t function)
{
    const struct tr_function_cost *cost = &graph->costs[function];
    return cost->self || cost->calls || (cost->inclusive && !profile->selection.wanted);
}

#endif
