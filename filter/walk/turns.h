/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells meanwhile.h, if the walk has one, when threads and coroutines take turns. */
#ifndef FILTER_WALK_TURNS_H
#define FILTER_WALK_TURNS_H

#include "steps.h"

/* Before a change of thread, and after it. */
void tf_turns_stop(struct tf_walker *walker);
void tf_turns_start(struct tf_walker *walker);
/* After a TR_STEP_SWITCH. */
void tf_turns_switch_stack(struct tf_walker *walker);
void tf_turns_finish(struct tf_walker *walker, struct tf_left_out *left_out);

#endif
