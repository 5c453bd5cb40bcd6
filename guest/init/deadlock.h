/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Examines the program's tasks. Call these only when all have long been asleep: a task in execve
 * holds a lock that /proc needs, and may be waiting for init to serve it a file.
 */
#ifndef GUEST_INIT_DEADLOCK_H
#define GUEST_INIT_DEADLOCK_H

#include <stdbool.h>

/* Whether a timer might wake a task later than this. */
bool init_deadlock_has_timer_beyond(int seconds);
/* Whether some task might be waiting for the input pipe, unnoticed. */
bool init_deadlock_may_need_input(void);
/* Tells the module what each thread waits in, and stops the run. */
void init_deadlock_report(void);

#endif
