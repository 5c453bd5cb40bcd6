/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reports and exports. Lookup and --help share the lists that families give. */
#ifndef FILTER_PROFILE_REPORT_H
#define FILTER_PROFILE_REPORT_H

#include "filter/print/output.h"
#include "profile.h"

enum tr_report_kind { TR_KIND_REPORT, TR_KIND_EXPORT };

enum tr_report_flag {
    TR_REPORT_ALL_PROCESSES = 1 << 0,    /* --cr3 auto means every process */
    TR_REPORT_SHOWS_WARNINGS = 1 << 1, /* as text it holds them, so standard error need not */
    TR_REPORT_NO_COUNTS = 1 << 2,     /* it only replays, so the profile's `counts` is NULL */
    TR_REPORT_BINARY = 1 << 3,        /* it is never written to a terminal */
    TR_REPORT_COMPARES = 1 << 4,      /* it shows the profile's `diff`, if any, and needs counts */
};

typedef bool tr_report_writer(const struct tr_profile *profile, const struct tr_output *output,
                            GError **error);

struct tr_report {
    enum tr_report_kind kind;
    unsigned flags;
    const char *name, *summary;
    tr_report_writer *write;
};

/* NULL on failure. */
const struct tr_report *tr_report_find(enum tr_report_kind kind, const char *name, GError **error);
const struct tr_report *tr_report_default(enum tr_format format);
void tr_reports_describe(GString *help);

#endif
