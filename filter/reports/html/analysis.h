/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the page needs of the order of execution. */
#ifndef FILTER_REPORTS_HTML_ANALYSIS_H
#define FILTER_REPORTS_HTML_ANALYSIS_H

#include "filter/reports/calls/graph.h"
#include "filter/reports/study/working_set.h"
#include "filter/source/flow.h"
#include "ledger.h"

typedef struct tf_analysis {
    tf_graph *graph;
    tf_tree *tree;
    struct tf_other_nodes others;
    tf_flow *flow;
    tf_call_sites *call_sites;
    tf_ledger *ledger; /* its functions and its total have their instructions too */
    tf_working_set *working_set;
} tf_analysis;

/* Borrows `map`. NULL on failure. */
tf_analysis *tf_analysis_new(tf_code_map *map, GError **error);
void tf_analysis_free(tf_analysis *analysis);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_analysis, tf_analysis_free)

#endif
