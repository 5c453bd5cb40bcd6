/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings a walk past a chunk before its window, from the chunk's outline alone. */
#ifndef FILTER_WALK_OUTLINES_H
#define FILTER_WALK_OUTLINES_H

#include "libtrace/format/outline.h"
#include "steps.h"

/*
 * Returns false where the outline may hide a tail call. The walk has then taken the chunk's first
 * `nitems` items, and must decode the rest.
 */
bool tf_outlines_follow(struct tf_walker *walker, const struct tr_outline *outline, size_t *nitems);

#endif
