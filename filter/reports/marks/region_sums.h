/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the entries of each region add up to, and what looks wrong with them. */
#ifndef FILTER_REPORTS_MARKS_REGION_SUMS_H
#define FILTER_REPORTS_MARKS_REGION_SUMS_H

#include "regions.h"

struct tf_region_sums {
    uint64_t nentries, min, max;
    uint64_t ninsns;   /* each counted once, however many entries it lies in */
    uint64_t nkernel;  /* likewise, the kernel's work */
    uint64_t nspanned; /* of all threads, while any entry was open */
    double of_entries; /* the sum of the entries, which recursion makes larger */
    uint64_t nempty, nunended, nunbegun;
};

/* By region, for the caller to free. NULL on failure. */
struct tf_region_sums *tf_region_sums_new(const tf_profile *profile, const tf_regions *regions,
                                          GError **error);

/* Adds warnings about the `wanted` regions, or all for NULL, from the start of any window on. */
bool tf_regions_warn(tf_profile *profile, const tf_regions *regions, const bool *wanted,
                     GError **error);

/* For the caller to free: a warning, or NULL if no other thread ran while the region was open. */
char *tf_region_describe_threads(const char *name, const struct tf_region_sums *sums);

/* A note on set-up costs, or NULL unless one of the `wanted` regions is Callgrind's. */
const char *tf_regions_note(const tf_regions *regions, const bool *wanted);

#endif
