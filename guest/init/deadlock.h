/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Examines the program's tasks. Call these only when all have long been asleep: a task in execve
 * holds a lock that /proc needs, and may be waiting for init to serve it a file.
 */
#ifndef TR_INIT_DEADLOCK_H
#define TR_INIT_DEADLOCK_H

#include <stdbool.h>

/* Whether a timer might wake a task later than this. */
bool tr_deadlock_has_timer_beyond(int seconds);
/* Whether some task might be waiting for the input pipe, unnoticed. */
bool tr_deadlock_may_need_input(void);
/* Tells the module what each thread waits in, and stops the run. */
void tr_deadlock_report(void);

#endif
