/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the outline of a chunk. */
#ifndef LIBTRACE_WRITE_OUTLINER_H
#define LIBTRACE_WRITE_OUTLINER_H

#include "libtrace/format/outline.h"

struct tr_outliner;

/* Borrows `paths`. */
struct tr_outliner *tr_outliner_new(const struct tr_paths *paths);
void tr_outliner_free(struct tr_outliner *outliner);
/*
 * For each chunk in turn, whose paths from `first_new` on are new. Returns a payload for the caller
 * to free, or NULL if an outline would save a reader little. `thread` runs as the chunk starts.
 */
GString *tr_outliner_make(struct tr_outliner *outliner, const tr_item *items, size_t nitems,
                          uint32_t first_new, uint32_t thread);

#endif
