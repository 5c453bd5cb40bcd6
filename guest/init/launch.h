/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Starts the program, in a process that inherits init's standard descriptors. That process is made
 * before the snapshot, and waits in the working directory for each run's job.
 */
#ifndef GUEST_INIT_LAUNCH_H
#define GUEST_INIT_LAUNCH_H

#include "job.h"

/* Serves the process's file requests until it waits. It is TR_GUEST_PID. */
void init_launch_prepare(void);
/* The process cannot reach execve until its file requests are served. */
void init_launch(const struct init_guest_job *job);
/* Once it has ended: execve's error, or 0. Ends the run if it failed before that. */
int init_launch_error(void);

#endif
