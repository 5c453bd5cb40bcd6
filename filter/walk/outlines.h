/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings a walk past what lies before its window, from outlines alone. */
#ifndef FILTER_WALK_OUTLINES_H
#define FILTER_WALK_OUTLINES_H

#include "libtrace/packed/outline.h"
#include "steps.h"

/*
 * Returns false where the outline may hide a tail call. The walk has then taken the chunk's first
 * `nitems` items, and must decode the rest.
 */
bool tf_outlines_follow(struct tf_walker *walker, const struct tr_outline *outline, size_t *nitems);
/*
 * Outlines the first items, as far as they hold no mark and fewer than `ninsns` instructions, and
 * follows that. Returns how many the walk has taken, which is 0 where that would not pay.
 */
size_t tf_outlines_make_and_follow(struct tf_walker *walker, const struct tr_items *items,
                                   uint64_t ninsns);

#endif
