/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports that look at the code itself. */
#ifndef FILTER_REPORTS_CODE_REPORTS_H
#define FILTER_REPORTS_CODE_REPORTS_H

#include "filter/print/table.h"
#include "filter/source/settings.h"
#include "filter/source/sources.h"

tr_report_writer tr_report_lines;
tr_report_writer tr_report_branches;
tr_report_writer tr_report_mix;
tr_report_writer tr_annotate;
tr_report_writer tr_export_lcov;

/* False if code ran and none of it has a line. */
bool tr_lines_write(const tr_profile *profile, const struct tr_output *output, tr_sources *sources);
/* `missed` is by instruction, or NULL. */
void tr_branches_write(const tr_profile *profile, const struct tr_output *output,
                       const uint64_t *missed);
void tr_mix_write(const tr_profile *profile, const struct tr_output *output, enum tr_mix_by by);

#endif
