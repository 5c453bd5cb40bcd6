/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A few steps that leave the same calls open as a whole chunk does, so that a reader can seek. */
#ifndef LIBTRACE_PACKED_OUTLINE_H
#define LIBTRACE_PACKED_OUTLINE_H

#include "paths.h"

/* In place of marks, which an outline lacks: this block ran in the top frame, among steps left out.
 */
#define TR_STEP_AMONG TR_STEP_MARK

/* A lone step, or the paths between two. */
struct tr_outline_part {
    uint32_t nitems, nsteps; /* the chunk's, and the outline's for them */
    uint64_t ninsns;
};

struct tr_outline {
    struct tr_array *parts; /* struct tr_outline_part */
    struct tr_array *steps; /* tr_step: those of all parts, end to end */
};

#pragma GCC visibility push(default)

void tr_outline_init(struct tr_outline *outline);
void tr_outline_clear(struct tr_outline *outline);

/* Makes the outline of a chunk, or of its first items. */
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

#pragma GCC visibility pop

#endif
