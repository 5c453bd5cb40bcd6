/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the outline of a chunk, or of its first items. */
#ifndef LIBTRACE_FORMAT_OUTLINER_H
#define LIBTRACE_FORMAT_OUTLINER_H

#include "outline.h"

struct tr_outliner;

/* Borrows `paths`. */
struct tr_outliner *tr_outliner_new(const struct tr_paths *paths);
void tr_outliner_free(struct tr_outliner *outliner);
/*
 * For each chunk in turn, whose paths from `first_new` on are new. The outline lasts until the next
 * call. NULL if it would save a reader little. `thread` runs as the chunk starts, or is TR_NONE.
 */
const struct tr_outline *tr_outliner_make(struct tr_outliner *outliner, const tr_item *items,
                                          size_t nitems, uint32_t first_new, uint32_t thread);

#endif
