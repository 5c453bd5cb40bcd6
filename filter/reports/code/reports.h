/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports that look at the code itself. */
#ifndef FILTER_REPORTS_CODE_REPORTS_H
#define FILTER_REPORTS_CODE_REPORTS_H

#include "filter/cost/costs.h"
#include "filter/print/table.h"
#include "filter/source/settings.h"
#include "filter/source/sources.h"

tf_report_writer tf_report_lines;
tf_report_writer tf_report_branches;
tf_report_writer tf_report_mix;
tf_report_writer tf_annotate;
tf_report_writer tf_export_lcov;

/* False if code ran and none of it has a line. `costs` has TF_COSTS_INSNS, or is NULL. */
bool tf_lines_write(const tf_profile *profile, const struct tf_output *output, tf_sources *sources,
                    const tf_costs *costs);
/* Mispredictions take a walk, and are left empty unless it `simulates`. */
bool tf_branches_write(const tf_profile *profile, const struct tf_output *output, bool simulates,
                       GError **error);
void tf_mix_write(const tf_profile *profile, const struct tf_output *output, enum tf_mix_by by);

#endif
