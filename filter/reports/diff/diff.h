/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The comparison that --diff asks for. A report with TF_REPORT_COMPARES finds it in its profile. */
#ifndef FILTER_REPORTS_DIFF_DIFF_H
#define FILTER_REPORTS_DIFF_DIFF_H

#include "filter/print/cell.h"
#include "filter/profile/report.h"

struct tf_diff {
    tf_profile *old; /* NULL when OLD is saved JSON or a folder */
    /*
     * What --format json prints; docs/comparing.md lists its keys. It holds both summaries, the
     * changes in totals, functions and inputs, and the warnings of both sides. In a suite, `suite`
     * is "regions", "functions" or "traces", and `benchmarks` has a row for each.
     */
    json_t *result;
    struct tf_options old_options; /* a shallow copy, which knows the renames */
};

/* Opens OLD, and refuses runs that cannot be compared. `new` may stand for a folder. NULL on
 * failure. */
struct tf_diff *tf_diff_new(tf_profile *new, GError **error);
void tf_diff_free(struct tf_diff *diff);
/* Fails with TF_EXIT_OVER_LIMIT when the total, or a benchmark, grew by more than its limit. */
bool tf_diff_judge(const struct tf_diff *diff, GError **error);

bool tf_is_folder(const char *path);

tf_report_writer tf_report_diff;

#endif
