/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A few steps that leave the same calls open as a whole chunk does, so that a reader can seek. */
#ifndef LIBTRACE_FORMAT_OUTLINE_H
#define LIBTRACE_FORMAT_OUTLINE_H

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
    GArray *parts; /* struct tr_outline_part */
    GArray *steps; /* tr_step: those of all parts, end to end */
};

void tr_outline_init(struct tr_outline *outline);
void tr_outline_clear(struct tr_outline *outline);
GString *tr_outline_encode(const struct tr_outline *outline);
/* Checks each step as a path's is checked, and that the parts add up to `ninsns`. */
bool tr_outline_decode(struct tr_outline *outline, const GString *payload,
                       const struct tr_paths *paths, uint64_t ninsns);

#endif
