/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the page needs of the order of execution, from one replay. */
#ifndef FILTER_REPORTS_HTML_ANALYSIS_H
#define FILTER_REPORTS_HTML_ANALYSIS_H

#include "filter/reports/calls/graph.h"
#include "filter/reports/calls/tree.h"
#include "filter/reports/study/working_set.h"
#include "filter/source/flow.h"

typedef struct tf_survey {
    tf_graph *graph;
    tf_tree *tree;
    tf_flow *flow;
    tf_working_set *working_set;
} tf_survey;

/* Borrows `sites`. NULL on failure. */
tf_survey *tf_survey_new(tf_sites *sites, GError **error);
void tf_survey_free(tf_survey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_survey, tf_survey_free)

#endif
