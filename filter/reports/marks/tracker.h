/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows which regions are open as a walk goes by. */
#ifndef FILTER_REPORTS_MARKS_TRACKER_H
#define FILTER_REPORTS_MARKS_TRACKER_H

#include "regions.h"

enum tf_balance { TF_BALANCED, TF_NEVER_ENDED, TF_NEVER_BEGUN };

/* One stay in a region. With TF_NEVER_BEGUN, only the first three fields and the last are set. */
struct tf_region_entry {
    uint32_t region, thread;
    enum tf_balance balance;
    uint64_t start, end; /* as an event's `at` */
    uint64_t ninsns;     /* those selected, without marks */
    uint64_t nall;       /* the same, of all threads */
    uint64_t nspanned;   /* if no other entry of the region is still open: `nall` since none was */
    uint64_t nkernel, nkernel_spanned; /* the kernel's work, as `ninsns` and `nspanned` are */
    bool is_leftover;  /* it only goes from a dump to the mark that stops the counting */
    bool is_recursive; /* it lies in another entry of the same region */
    bool is_selected;  /* its first mark or one of its instructions is */
};

/* What an entry adds to its region's sum, in which nothing counts twice. */
static inline uint64_t tf_entry_share(const struct tf_region_entry *entry, bool with_threads)
{
    return with_threads ? entry->nspanned : entry->is_recursive ? 0 : entry->ninsns;
}

static inline uint64_t tf_entry_kernel_share(const struct tf_region_entry *entry, bool with_threads)
{
    return with_threads ? entry->nkernel_spanned : entry->is_recursive ? 0 : entry->nkernel;
}

/* Called as each entry ends. */
typedef void tf_entry_visitor(const struct tf_region_entry *entry, void *data);

struct tf_tracker;

/* Borrows `regions` and `wanted`, which is by region or NULL for all. `visit` may be NULL. */
struct tf_tracker *tf_tracker_new(const tf_regions *regions, const bool *wanted,
                                  tf_entry_visitor *visit, void *data);
/* Has `watch` called, with the tracker's `data`, as a thread gets or loses its outermost entry. */
typedef void tf_region_watcher(uint32_t region, uint32_t thread, bool is_open, void *data);
void tf_tracker_watch(struct tf_tracker *tracker, tf_region_watcher *watch);
/* Ends the entries that are still open, and frees the tracker. */
void tf_tracker_finish(struct tf_tracker *tracker);

struct tf_region_status {
    bool is_inside;
    bool is_mark; /* a mark's own instruction */
};

/* Give it every event that an observer with `needs_marks` sees, selected or not. */
struct tf_region_status tf_tracker_follow(struct tf_tracker *tracker,
                                          const struct tf_walk_event *event);
/* The same, but entries add up each event's `weight` in place of its instructions. */
struct tf_region_status tf_tracker_weigh(struct tf_tracker *tracker,
                                         const struct tf_walk_event *event, uint64_t weight);
/* As a selector's holds(). */
bool tf_tracker_holds(const struct tf_tracker *tracker, uint32_t thread, bool when_all);

#endif
