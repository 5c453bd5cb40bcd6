/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each function cost, and who called whom. */
#ifndef FILTER_REPORTS_CALLS_GRAPH_H
#define FILTER_REPORTS_CALLS_GRAPH_H

#include "common/pairs.h"
#include "filter/profile/profile.h"

struct tf_function_cost {
    uint64_t self, inclusive, calls;
    uint64_t kernel; /* the kernel's instructions for it and its callees */
};

/* What a graph holds. Each takes longer than the one before, and includes it. */
enum tf_graph_detail { TF_GRAPH_COSTS, TF_GRAPH_ARCS, TF_GRAPH_INSNS };

struct tf_arc {
    struct tr_pair key;
    struct tf_call call; /* its call site is TR_NONE without TF_GRAPH_INSNS */
    uint32_t callee;
    uint64_t calls;
    uint64_t inclusive; /* of calls that were not recursive, so a callee's arcs sum to its own */
};

typedef struct tf_graph {
    struct tf_function_cost *costs; /* by function */
    uint64_t total;
    enum tf_graph_detail detail;
    struct tr_pairs arcs;             /* struct tf_arc */
    struct tr_pairs sites;            /* by caller and call site */
    struct tf_insn_costs *insn_costs; /* keyed by function; NULL without TF_GRAPH_INSNS */
} tf_graph;

/* Walks the selection. NULL on failure. */
tf_graph *tf_graph_new(const tf_profile *profile, enum tf_graph_detail detail, GError **error);
/* An empty one, which a walk of the caller's own fills through `observer`. */
tf_graph *tf_graph_start(const tf_profile *profile, enum tf_graph_detail detail,
                         struct tf_observer *observer);
void tf_graph_free(tf_graph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_graph, tf_graph_free)

static inline const struct tf_arc *tf_arc_at(const tf_graph *graph, uint32_t number)
{
    return tr_pairs_row(&graph->arcs, struct tf_arc, number);
}

/* Whether a function has a row. Under --function, those that merely lead to it have none. */
static inline bool tf_graph_shows(const tf_graph *graph, const tf_profile *profile,
                                  uint32_t function)
{
    const struct tf_function_cost *cost = &graph->costs[function];
    return cost->self || cost->calls || (cost->inclusive && !profile->selection.wanted);
}

#endif
