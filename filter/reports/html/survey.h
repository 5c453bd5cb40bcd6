/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the page needs of the order of execution, from one replay. */
#ifndef FILTER_REPORTS_HTML_SURVEY_H
#define FILTER_REPORTS_HTML_SURVEY_H

#include "filter/reports/calls/graph.h"
#include "filter/reports/calls/tree.h"
#include "filter/reports/study/working_set.h"
#include "filter/source/flow.h"

typedef struct tr_survey {
    tr_graph *graph;
    tr_tree *tree;
    tr_flow *flow;
    tr_working_set *working_set;
} tr_survey;

/* Borrows `sites`. NULL on failure. */
tr_survey *tr_survey_new(tr_sites *sites, GError **error);
void tr_survey_free(tr_survey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_survey, tr_survey_free)

#endif
