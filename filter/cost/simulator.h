/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Caches and branch predictors that follow a walk. They see the window's unselected events too, so
 * that a function or region costs the same whether or not it is selected by itself.
 */
#ifndef FILTER_COST_SIMULATOR_H
#define FILTER_COST_SIMULATOR_H

#include "model.h"

typedef struct tf_simulator tf_simulator;

/* Borrows `profile`. */
tf_simulator *tf_simulator_new(const tf_profile *profile);
void tf_simulator_free(tf_simulator *simulator);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_simulator, tf_simulator_free)

/*
 * Give both of these, in turn, every event that an observer with `needs_accesses` sees.
 * An indirect branch is judged only when its thread goes on. The first returns whether the event
 * shows that a selected one was mispredicted, which the caller then counts.
 */
bool tf_simulator_lands(tf_simulator *simulator, const struct tf_walk_event *event);
/*
 * If the event is selected, adds to `sum`, and to `rows` unless that is NULL. It has one for each
 * instruction of a block.
 */
void tf_simulator_run(tf_simulator *simulator, const struct tf_walk_event *event,
                      struct tf_counters *sum, struct tf_counters *const *rows);
/* Whether the thread's last instruction was a selected indirect branch that is yet to be judged. */
bool tf_simulator_awaits_target(const tf_simulator *simulator, uint32_t thread);

#endif
