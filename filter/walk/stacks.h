/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns steps into call stacks of functions. Only a walk drives it. */
#ifndef FILTER_WALK_STACKS_H
#define FILTER_WALK_STACKS_H

#include "selection.h"

/* The most physical frames, on all stacks together. */
#define TF_MAX_NESTING (1U << 26)

struct tf_stacks;

/* Borrows all. `retired` is by process, and kept up to date. */
struct tf_stacks *tf_stacks_new(const struct tf_selection *selection,
                                const struct tf_observer *observer, const uint64_t *retired);
/* Ends every frame first. */
void tf_stacks_free(struct tf_stacks *stacks);

/* How many of the event's instructions come before it falls into another function. */
uint32_t tf_stacks_prefix(const struct tf_stacks *stacks, const struct tf_walk_event *event);
/* Whether the block would only carry on the top frame, whichever of its like came before. */
bool tf_stacks_always_stays(const struct tf_stacks *stacks, uint32_t block);
/* Before an event is shown: fills in its stack, function and call. True in a wanted function. */
bool tf_stacks_begin(struct tf_stacks *stacks, struct tf_walk_event *event);
/* After the event has retired. False when calls are nested deeper than TF_MAX_NESTING. */
bool tf_stacks_end(struct tf_stacks *stacks, const struct tf_walk_event *event);

#endif
