/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The comparison that --diff asks for. A view with TR_REPORT_COMPARES finds it in its profile. */
#ifndef FILTER_REPORTS_DIFF_DIFF_H
#define FILTER_REPORTS_DIFF_DIFF_H

#include "filter/print/cell.h"
#include "filter/profile/report.h"

struct tr_diff {
    tr_profile *old; /* NULL when OLD is a saved summary */
    /*
     * What --format json prints; docs/comparing.md lists its keys. It holds both summaries, the
     * changes in totals, functions and inputs, and the warnings of both sides.
     */
    json_t *report;
};

/* Opens OLD, and refuses runs that cannot be compared. NULL on failure. */
struct tr_diff *tr_diff_new(const tr_profile *new, GError **error);
void tr_diff_free(struct tr_diff *diff);
/* Fails with TR_EXIT_OVER_LIMIT when the total grew by more than --fail-above allows. */
bool tr_diff_judge(const struct tr_diff *diff, const struct tr_options *options, GError **error);

tr_report_writer tr_report_diff;

#endif
