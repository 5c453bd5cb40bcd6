/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A chunk's outline: a few steps that leave the same frames and regions open as all of its own do.
 * A reader that seeks follows these in place of the path. docs/trace-format.md has the rules.
 */
#ifndef LIBTRACE_FORMAT_OUTLINE_H
#define LIBTRACE_FORMAT_OUTLINE_H

#include "tables.h"

/* Only in an outline. Block number: it is part of a loop, and ran any number of times. */
#define TR_STEP_AMONG ((enum tr_step_kind)TR_STEP_KINDS)

/* A TR_STEP_MARK that opens or closes a region, or a TR_STEP_EXEC. */
struct tr_outline_mark {
    uint32_t thread;
    tr_step step;
    uint32_t tag; /* of an SSC mark; else 0 */
};

struct tr_outline {
    GArray *steps; /* tr_step, one thread after another */
    GArray *marks; /* struct tr_outline_mark, in order of time */
};

void tr_outline_init(struct tr_outline *outline);
void tr_outline_clear(struct tr_outline *outline);

/* The caller frees it. */
GString *tr_outline_encode(const struct tr_outline *outline);
/* False unless each operand is in range, and each block and mark is of its thread's process. */
bool tr_outline_decode(struct tr_outline *outline, const struct tr_tables *tables,
                       const GString *payload);

#endif
