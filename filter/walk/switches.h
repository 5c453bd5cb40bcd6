/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Call stacks that are suspended and resumed, as coroutines' are. */
#ifndef FILTER_WALK_SWITCHES_H
#define FILTER_WALK_SWITCHES_H

#include "stacks.h"

/* Carries out a TR_STEP_SWITCH of the current thread. */
void tf_switches_take(struct tf_stacks *stacks, tr_step step);
/* Ends every stack that is still suspended. */
void tf_switches_finish(struct tf_stacks *stacks);

#endif
