/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a system call that another task is about to make would wait for the input pipe. */
#ifndef GUEST_INIT_WAITS_H
#define GUEST_INIT_WAITS_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

/* Takes init's standard input to be the pipe. */
void init_waits_prepare(void);

typedef bool init_wait_test(pid_t task, const __u64 *args);
init_wait_test init_waits_in_poll, init_waits_in_select, init_waits_in_old_select;
/* For calls whose first argument is the pipe, or an epoll set that holds it. */
init_wait_test init_waits_on_descriptor;
/* io_uring_enter and io_uring_register. Requests for a registered file no longer show which. */
init_wait_test init_waits_in_ring, init_waits_by_registering;
/* Whether it might be waiting in a way that no call shows: by a ring, a nested set or SIGIO. */
bool init_waits_maybe(pid_t task);

#endif
