/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The estimated cycles of each region. */
#ifndef FILTER_REPORTS_MARKS_REGION_CYCLES_H
#define FILTER_REPORTS_MARKS_REGION_CYCLES_H

#include "region_sums.h"

struct tf_region_cycles {
    uint64_t cycles;       /* of what its instructions are the sum of */
    uint64_t nunsimulated; /* as tf_unsimulated() counts */
};

/* By region, for the caller to free. It takes a walk of every step. NULL on failure. */
struct tf_region_cycles *tf_region_cycles_new(const tf_profile *profile, const tf_regions *regions,
                                              GError **error);
/* For the caller to free: a warning of the regions that ran much unlogged code, or NULL. */
char *tf_region_cycles_caveat(const tf_profile *profile, const tf_regions *regions,
                              const struct tf_region_sums *sums,
                              const struct tf_region_cycles *cycles);

#endif
