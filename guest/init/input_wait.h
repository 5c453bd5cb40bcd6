/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Notices when the program waits for its input pipe without reading it: by poll, select, epoll,
 * splice or io_uring. Init then gets SIGIO, as it does for a read.
 */
#ifndef GUEST_INIT_INPUT_WAIT_H
#define GUEST_INIT_INPUT_WAIT_H

/* Init's standard input must already be the pipe. */
void init_input_wait_prepare(void);
/* For the program's process, while it shares init's descriptors. Returns -1 on failure. */
int init_input_wait_watch_self(void);
/* Starts the watching thread, once that has succeeded. */
void init_input_wait_start(void);
/* That process is about to be ended, and none will take its place. */
void init_input_wait_drop(void);
/* The input is flowing, so calls need no more looking into. */
void init_input_wait_over(void);

#endif
