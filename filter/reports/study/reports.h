/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reports and exports for architecture studies, and their part of the command line. */
#ifndef FILTER_REPORTS_STUDY_REPORTS_H
#define FILTER_REPORTS_STUDY_REPORTS_H

#include "cache.h"
#include "filter/profile/report_group.h"

enum tr_cache_rows { TR_CACHE_BY_FUNCTION, TR_CACHE_BY_INSN, TR_CACHE_BY_TOTAL, TR_CACHE_ROWS };
enum tr_cache_level { TR_CACHE_I1, TR_CACHE_D1, TR_CACHE_LL, TR_CACHE_LEVELS };

struct tr_study_settings {
    uint64_t interval, warmup; /* 0 when not given */
    char *simpoints_path;
    GArray *simpoints;                             /* struct tr_simpoint, or NULL */
    char *pattern;                                 /* with those, the name that -o gave */
    struct tr_cache_shape shapes[TR_CACHE_LEVELS]; /* zeros for the default */
    enum tr_cache_rows cache_by;
};

static inline struct tr_study_settings *tr_study_settings(const struct tr_options *options)
{
    return tr_options_settings(options, &tr_study_group);
}

tr_report_writer tr_report_cache, tr_report_working_set;
tr_report_writer tr_export_bbv, tr_export_champsim, tr_export_simpoints, tr_export_din;
tr_report_writer tr_export_text;

#endif
