/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns frames and instructions into call stacks of functions. Only a replay drives it. */
#ifndef FILTER_WALK_STACKS_H
#define FILTER_WALK_STACKS_H

#include "event.h"
#include "filter/names/functions.h"

/* Of all threads together. */
#define TR_MAX_FRAMES (1U << 26)

struct tr_stacks;

/* Borrows all. `wanted` is by function, or NULL. `retired` is by space, and kept up to date. */
struct tr_stacks *tr_stacks_new(struct tr_functions *functions, const bool *wanted,
                                const struct tr_observer *observer, const uint64_t *retired);
/* Ends every activation first. */
void tr_stacks_free(struct tr_stacks *stacks);

/* How many of a run's moment's instructions precede a fall into another function. */
uint32_t tr_stacks_span(const struct tr_stacks *stacks, const struct tr_walk_event *event);
/* Before a moment is shown: fills in its stack, function and call. True within a wanted one. */
bool tr_stacks_begin(struct tr_stacks *stacks, struct tr_walk_event *event);
/* After it has retired. False when there are more than TR_MAX_FRAMES. */
bool tr_stacks_end(struct tr_stacks *stacks, const struct tr_walk_event *event);

#endif
