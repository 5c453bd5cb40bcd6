/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reports and exports. Lookup and --help share the lists that families give. */
#ifndef FILTER_PROFILE_REPORT_H
#define FILTER_PROFILE_REPORT_H

#include "filter/print/output.h"
#include "profile.h"

enum tr_view_kind { TR_VIEW_REPORT, TR_VIEW_EXPORT };

enum tr_view_flag {
    TR_VIEW_ALL_SPACES = 1 << 0,    /* --cr3 auto means every process */
    TR_VIEW_SHOWS_CAVEATS = 1 << 1, /* as text it holds them, so standard error need not */
    TR_VIEW_NO_COUNTS = 1 << 2,     /* it only replays, so the profile's `counts` is NULL */
    TR_VIEW_BINARY = 1 << 3,        /* it is never written to a terminal */
    TR_VIEW_COMPARES = 1 << 4,      /* it shows the profile's `diff`, if any, and needs counts */
};

typedef bool tr_view_writer(const struct tr_profile *profile, const struct tr_outlet *outlet,
                            GError **error);

struct tr_view {
    enum tr_view_kind kind;
    unsigned flags;
    const char *name, *summary;
    tr_view_writer *write;
};

/* NULL on failure. */
const struct tr_view *tr_view_find(enum tr_view_kind kind, const char *name, GError **error);
const struct tr_view *tr_view_default(enum tr_format format);
void tr_views_describe(GString *help);

#endif
