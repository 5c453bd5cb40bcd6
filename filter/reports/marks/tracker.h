/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows which regions are open as a replay goes by. */
#ifndef FILTER_REPORTS_MARKS_TRACKER_H
#define FILTER_REPORTS_MARKS_TRACKER_H

#include "regions.h"

enum tr_balance { TR_BALANCED, TR_NEVER_ENDED, TR_NEVER_BEGUN };

/* One stay in a region. Of TR_NEVER_BEGUN, only the first three members and the last hold. */
struct tr_entry {
    uint32_t region, thread;
    enum tr_balance balance;
    uint64_t start, end; /* as a moment's `at` */
    uint64_t ninsns;     /* those selected, without marks */
    bool is_recursive;   /* it lies in another entry of the same region */
    bool is_selected;    /* its first mark or one of its instructions is */
};

/* Called as each entry ends. */
typedef void tr_entry_visitor(const struct tr_entry *entry, void *data);

struct tr_tracker;

/* Borrows `regions` and `wanted`, which is by region or NULL for all. `visit` may be NULL. */
struct tr_tracker *tr_tracker_new(const tr_regions *regions, const bool *wanted,
                                  tr_entry_visitor *visit, void *data);
/* Ends the entries that are still open, and frees the tracker. */
void tr_tracker_finish(struct tr_tracker *tracker);

enum tr_whereabouts { TR_OUTSIDE, TR_INSIDE, TR_INSIDE_ON_MARK /* a mark's own instruction */ };

/* Takes what an observer that needs marks is shown, selected or not. */
enum tr_whereabouts tr_tracker_follow(struct tr_tracker *tracker, const struct tr_walk_event *event);

#endif
