/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For which system calls and faults the selected instructions of the kernel's lanes ran. */
#ifndef FILTER_REPORTS_COUNTS_KERNEL_CAUSES_H
#define FILTER_REPORTS_COUNTS_KERNEL_CAUSES_H

#include "filter/profile/profile.h"

/*
 * Adds to `ninsns`, which is by cause. A call that the recording's end cut short has no cause, and
 * adds nothing.
 */
bool tf_count_kernel_causes(const tf_profile *profile, uint64_t *ninsns, GError **error);

#endif
