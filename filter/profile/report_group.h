/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A family of features: the reports, exports and options that one folder adds to trfilter. */
#ifndef FILTER_PROFILE_REPORT_GROUP_H
#define FILTER_PROFILE_REPORT_GROUP_H

#include "filter/print/cell.h"
#include "report.h"

/*
 * The middle of a GOptionEntry, as in { "top", 0, TR_OPTION_VALUE(take_top), "Help", "N" }.
 * The function is a GOptionArgFunc whose `data` is the struct tr_options. A value is taken as a
 * file name, which is how GOption leaves its bytes alone.
 */
#define TR_OPTION_VALUE(take) G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take
#define TR_OPTION_SWITCH(take) G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take

/* Every member may be left out. */
struct tr_report_group {
    const struct tr_report *reports;    /* a NULL name ends them */
    const struct tr_report *overview; /* of the first group: the text when no report is named */
    const GOptionEntry *options;    /* G_OPTION_ENTRY_NULL ends them */
    size_t settings_nbytes;         /* of the zeroed struct that tr_options_settings() gives */
    void (*clear_settings)(void *settings);
    /* Judges the options together, once all are read and the view is known. */
    bool (*check)(struct tr_options *options, GError **error);
    /* Once a trace is open and its process picked, before any counting: adds gates or caveats. */
    bool (*prepare)(tr_profile *profile, GError **error);
    /* Adds keys, the same for every trace, null where they do not apply. Text shows integers. */
    bool (*summarize)(const tr_profile *profile, json_t *summary, GError **error);
};

extern const struct tr_report_group tr_counts_group, tr_select_group, tr_calls_group, tr_diff_group;
extern const struct tr_report_group tr_code_group, tr_marks_group, tr_study_group, tr_html_group;
/* In main.c. Ends with NULL. */
extern const struct tr_report_group *const tr_report_groups[];

/* The family's own part of the command line. */
void *tr_options_settings(const struct tr_options *options, const struct tr_report_group *group);
/* For an option that stands for a view. Fails if another was named. */
bool tr_options_choose_report(struct tr_options *options, const struct tr_report *report, GError **error);

#endif
