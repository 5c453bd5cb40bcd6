/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The options of --diff. */
#ifndef FILTER_REPORTS_DIFF_SETTINGS_H
#define FILTER_REPORTS_DIFF_SETTINGS_H

#include "filter/profile/report_group.h"

/* What a benchmark is. With TF_OF_TOTALS it is a whole trace. */
enum tf_suite_kind { TF_OF_TOTALS, TF_OF_REGIONS, TF_OF_FUNCTIONS, TF_SUITE_KINDS };

extern const char *const tf_suite_words[TF_SUITE_KINDS];

enum tf_metric { TF_INSTRUCTIONS, TF_WITH_KERNEL, TF_CYCLES, TF_METRICS };

extern const char *const tf_metric_words[TF_METRICS];

struct tf_diff_settings {
    GArray *limits;  /* struct tf_limit; NULL without --fail-above */
    GArray *renames; /* struct tf_rename; NULL without --diff or --rename */
    char *old_source_dir;
    enum tf_suite_kind kind;
    enum tf_metric metric;
    bool has_table; /* the rows of the report that was named are compared */
    bool has_metric, force;
};

static inline struct tf_diff_settings *tf_diff_settings(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_diff_group);
}

#endif
