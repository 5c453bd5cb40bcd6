/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports that rest on call stacks. */
#ifndef FILTER_REPORTS_CALLS_REPORTS_H
#define FILTER_REPORTS_CALLS_REPORTS_H

#include "filter/profile/report.h"
#include "graph.h"

tf_report_writer tf_report_functions;
tf_report_writer tf_report_inlines;
tf_report_writer tf_report_calls;
tf_report_writer tf_export_callgrind;
tf_report_writer tf_export_pprof;
tf_report_writer tf_export_folded;

/* What --max-stacks gave, or else the default. */
uint64_t tf_max_stacks(const struct tf_options *options);
/* Whether --inlines was given. */
bool tf_shows_inlines(const struct tf_options *options);

/* Says what would name the costly code that has no symbol. */
void tf_suggest_names(const tf_profile *profile, const tf_graph *graph);

#endif
