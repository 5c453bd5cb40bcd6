/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How far two runs are sure to agree. It is found a path at a time, and only saves time. */
#ifndef FILTER_REPORTS_DIVERGE_PREFIX_H
#define FILTER_REPORTS_DIVERGE_PREFIX_H

#include "sides.h"

typedef struct tf_prefix tf_prefix;

/* Borrows `sides`. It ends at any damage, which a walk will then find. */
tf_prefix *tf_prefix_new(const tf_sides *sides);
void tf_prefix_free(tf_prefix *prefix);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_prefix, tf_prefix_free)

/* The most checkpoints that a pair of processes agree on. */
uint64_t tf_prefix_length(const tf_prefix *prefix);
/*
 * For the caller to free: a side's windows, which start `nback` checkpoints before the prefix ends.
 * With its length or more, they are the selection's.
 */
struct tf_window *tf_prefix_windows(const tf_prefix *prefix, int side, uint64_t nback);

#endif
