/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Numbers each distinct state that a walk can be in between two paths, so that it can tell when it
 * is in one again, and return to it. A calling context is a frame together with all below it.
 */
#ifndef FILTER_WALK_CONTEXTS_H
#define FILTER_WALK_CONTEXTS_H

#include "stacks.h"

/* Forget them soon after there are this many. */
#define TF_MAX_CONTEXTS (1U << 21)

struct tf_contexts;

/* The part of a state that is not the call stack. */
struct tf_state_extras {
    uint64_t observers;
    uint8_t flags;
};

/* Borrows `stacks`, which may be NULL. Without `keeps_sites`, restored frames lack call sites. */
struct tf_contexts *tf_contexts_new(struct tf_stacks *stacks, bool keeps_sites);
void tf_contexts_free(struct tf_contexts *contexts);
/* Makes all numbers void. */
void tf_contexts_forget(struct tf_contexts *contexts);
/* Above every state's number. */
uint32_t tf_contexts_limit(const struct tf_contexts *contexts);

/* The number of the present state. A new one is higher than all before it. */
uint32_t tf_contexts_save(struct tf_contexts *contexts, struct tf_state_extras extras);
/* Ends and starts frames until the current stack is as it was in that state. */
struct tf_state_extras tf_contexts_restore(struct tf_contexts *contexts, uint32_t number);

#endif
