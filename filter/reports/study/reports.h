/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports for architecture studies, and their part of the command line. */
#ifndef FILTER_REPORTS_STUDY_REPORTS_H
#define FILTER_REPORTS_STUDY_REPORTS_H

#include "filter/profile/report_group.h"

enum tf_cache_rows { TF_CACHE_BY_FUNCTION, TF_CACHE_BY_INSN, TF_CACHE_BY_TOTAL, TF_CACHE_ROWS };
enum tf_rep_records { TF_REP_ONCE, TF_REP_LINE, TF_REP_ITERATION, TF_REP_CHOICES };

struct tf_study_settings {
    uint64_t interval, warmup; /* 0 when not given */
    char *simpoints_path;
    GArray *simpoints; /* struct tr_simpoint, or NULL */
    char *pattern;     /* with those, the name that -o gave */
    enum tf_cache_rows cache_by;
    enum tf_rep_records rep;
    bool has_rep;
};

static inline struct tf_study_settings *tf_study_settings(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_study_group);
}

tf_report_writer tf_report_cache, tf_report_working_set;
tf_report_writer tf_export_bbv, tf_export_champsim, tf_export_simpoints, tf_export_din;
tf_report_writer tf_export_text;

#endif
