/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reports and exports. Lookup and --help share the lists that the report groups give. */
#ifndef FILTER_PROFILE_REPORT_H
#define FILTER_PROFILE_REPORT_H

#include "filter/print/output.h"
#include "profile.h"

enum tf_report_kind { TF_KIND_REPORT, TF_KIND_EXPORT };

enum tf_report_flag {
    TF_REPORT_ALL_PROCESSES = 1 << 0,  /* --cr3 auto means every process */
    TF_REPORT_SHOWS_WARNINGS = 1 << 1, /* for people it holds them, so stderr need not */
    TF_REPORT_NO_COUNTS = 1 << 2,      /* it only walks, so the profile's `counts` is NULL */
    TF_REPORT_BINARY = 1 << 3,         /* it is never written to a terminal */
    TF_REPORT_COMPARES = 1 << 4,       /* it shows the profile's `diff`, if any, and needs counts */
    TF_REPORT_OF_SUITES = 1 << 7,      /* an export that takes a folder, and a `subject` */
    TF_REPORT_NO_NAMES = 1 << 8,       /* it names no code, so debug files need not be read */
};

typedef bool tf_report_writer(const struct tf_profile *profile, const struct tf_output *output,
                              GError **error);

struct tf_report {
    enum tf_report_kind kind;
    unsigned flags;
    const char *name, *summary;
    tf_report_writer *write;
};

/* NULL on failure. */
const struct tf_report *tf_report_find(enum tf_report_kind kind, const char *name, GError **error);
const struct tf_report *tf_report_default(enum tf_format format);
/* Calls `write`. For Markdown it fences the text, since a table would lose a listing's indents. */
bool tf_report_listing(tf_report_writer *write, const tf_profile *profile,
                       const struct tf_output *output, GError **error);
/* A new array with the first rows that --format json gives. NULL on failure. */
json_t *tf_report_rows(const struct tf_report *report, const tf_profile *profile, uint64_t top,
                       GError **error);
void tf_reports_describe(GString *help);

#endif
