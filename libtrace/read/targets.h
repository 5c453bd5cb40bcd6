/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where direct branches, jumps and calls lead, as their bytes tell. */
#ifndef LIBTRACE_READ_TARGETS_H
#define LIBTRACE_READ_TARGETS_H

#include "libtrace/include/trfilter.h"

/* By instruction, for tr_free(). 0 for any other kind. */
uint64_t *tr_find_direct_targets(const struct tr_tables *tables);

#endif
