/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A report group: the reports, exports and options that one folder adds to trfilter. */
#ifndef FILTER_PROFILE_REPORT_GROUP_H
#define FILTER_PROFILE_REPORT_GROUP_H

#include "filter/print/cell.h"
#include "report.h"

/*
 * The middle of a GOptionEntry, as in { "top", 0, TF_OPTION_VALUE(take_top), "Help", "N" }.
 * The function is a GOptionArgFunc whose `data` is the struct tf_options. A value is taken as a
 * file name, which is how GOption leaves its bytes alone.
 */
#define TF_OPTION_VALUE(take) G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take
#define TF_OPTION_SWITCH(take) G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, take

/* Every field may be left out. */
struct tf_report_group {
    const struct tf_report *reports;  /* a NULL name ends them */
    const struct tf_report *overview; /* of the first group: the text when no report is named */
    const GOptionEntry *options;      /* G_OPTION_ENTRY_NULL ends them */
    size_t settings_nbytes;           /* of the zeroed struct that tf_options_settings() gives */
    void (*clear_settings)(void *settings);
    /* Judges the options together, once all are read and the report is known. */
    bool (*check)(struct tf_options *options, GError **error);
    /* After a trace is opened and its process picked, before counting: may select or warn. */
    bool (*prepare)(tf_profile *profile, GError **error);
    /* Adds the same keys for every trace, null where they do not apply. Text shows integers. */
    bool (*summarize)(const tf_profile *profile, json_t *summary, GError **error);
};

extern const struct tf_report_group tf_counts_group, tf_select_group, tf_calls_group, tf_diff_group;
extern const struct tf_report_group tf_code_group, tf_marks_group, tf_study_group, tf_html_group;
extern const struct tf_report_group tf_cost_group, tf_diverge_group;
/* In main.c. Ends with NULL. */
extern const struct tf_report_group *const tf_report_groups[];

/* The group's own part of the command line. */
void *tf_options_settings(const struct tf_options *options, const struct tf_report_group *group);
/* For an option that stands for a report. Fails if another was named. */
bool tf_options_choose_report(struct tf_options *options, const struct tf_report *report,
                              GError **error);

#endif
