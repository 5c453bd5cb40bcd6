/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ctrl-C, SIGTERM, SIGHUP and --timeout. After one of them, no blocking call waits for long. */
#ifndef TRRECORD_HOST_INTERRUPT_H
#define TRRECORD_HOST_INTERRUPT_H

#include <stdbool.h>
#include <sys/types.h>

/* `timeout_seconds` is 0 for no limit. */
void rec_interrupt_catch(double timeout_seconds);
/* The signal that asked for a stop, with SIGALRM for the timeout, or 0. */
int rec_interrupted(void);
bool rec_is_interrupted(void);
/* This process, unless 0, is asked to stop too, and killed if it will not. */
void rec_interrupt_forward_to(pid_t child);
/* That process is still writing back, so its time to stop starts again. */
void rec_interrupt_note_progress(void);

#endif
