/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads an open trace again, step by step. */
#ifndef TR_WALK_H
#define TR_WALK_H

#include "reader.h"

struct tr_walk;

struct tr_steps {
    const tr_step *steps;
    size_t nsteps;
};

enum tr_walk_result { TR_WALK_FAILED = -1, TR_WALK_END, TR_WALK_STEPS };

/* Borrows `trace`, which allows one walk at a time. */
struct tr_walk *tr_walk_new(struct tr_trace *trace);
/*
 * The batch lasts until the next call. Its operands are in range, each run belongs to its
 * thread's space, and a chunk whose steps disagree with its stored sums fails the walk.
 * Frames are not checked: a pop may find the stack empty.
 */
enum tr_walk_result tr_walk_next(struct tr_walk *walk, struct tr_steps *batch,
                                 struct tr_error *err);
void tr_walk_free(struct tr_walk *walk);

#endif
