/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports that look at the code itself. */
#ifndef FILTER_REPORTS_CODE_REPORTS_H
#define FILTER_REPORTS_CODE_REPORTS_H

#include "filter/print/table.h"
#include "filter/source/settings.h"
#include "filter/source/sources.h"

tr_view_writer tr_report_lines;
tr_view_writer tr_report_branches;
tr_view_writer tr_report_mix;
tr_view_writer tr_annotate;
tr_view_writer tr_export_lcov;

/* False if code ran and none of it has a line. */
bool tr_lines_write(const tr_profile *profile, const struct tr_outlet *outlet, tr_sources *sources);
/* `missed` is by instruction, or NULL. */
void tr_branches_write(const tr_profile *profile, const struct tr_outlet *outlet,
                       const uint64_t *missed);
void tr_mix_write(const tr_profile *profile, const struct tr_outlet *outlet, enum tr_mix_by by);

#endif
