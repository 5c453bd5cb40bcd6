/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the page needs of the order of execution, from one walk. */
#ifndef FILTER_REPORTS_HTML_ANALYSIS_H
#define FILTER_REPORTS_HTML_ANALYSIS_H

#include "call_sites.h"
#include "filter/reports/calls/graph.h"
#include "filter/reports/calls/tree.h"
#include "filter/reports/study/working_set.h"
#include "filter/source/flow.h"

typedef struct tf_analysis {
    tf_graph *graph;
    tf_tree *tree;
    /* With several threads, the `function` of a root of the tree is this plus its thread; else 0.
     */
    uint32_t first_thread;
    tf_flow *flow;
    tf_call_sites *call_sites;
    tf_working_set *working_set;
} tf_analysis;

/* Borrows `map`. NULL on failure. */
tf_analysis *tf_analysis_new(tf_code_map *map, GError **error);
void tf_analysis_free(tf_analysis *analysis);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_analysis, tf_analysis_free)

#endif
