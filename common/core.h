/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Binds the calling thread to one of the host's cores for a while. Two threads that take turns are
 * quicker on one core, since waking an idle core can take a tenth of a millisecond.
 */
#ifndef COMMON_CORE_H
#define COMMON_CORE_H

#include <sched.h>
#include <stdbool.h>

/* Starts as all zeros. */
struct tr_binding {
    bool is_bound;
    int core;
    cpu_set_t allowed; /* before it was bound */
};

/* Does nothing if the thread may not run on that core, or the host refuses. */
void tr_core_bind(struct tr_binding *binding, int core);
void tr_core_release(struct tr_binding *binding);

#endif
