/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Learns about other tasks from /proc. A task may be gone by the time that it is asked about. */
#ifndef TR_INIT_PROCFS_H
#define TR_INIT_PROCFS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define TR_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

/* The start of a file, as a string; "" if it cannot be read. Returns `text`. */
TR_PRINTF(3) char *tr_proc_read(char *text, size_t room, const char *path_format, ...);
/* The number after `key` in such a text, or 0. */
unsigned long tr_proc_number(const char *text, const char *key);

/* Tries each number that names an entry of the folder, until `test` says yes. */
typedef bool tr_proc_test(int number, const void *context);
TR_PRINTF(3)
bool tr_proc_any(tr_proc_test *test, const void *context, const char *path_format, ...);

/* Whether the descriptor's link in /proc starts so. */
bool tr_proc_fd_is(pid_t task, int fd, const char *prefix);
/* A copy of the task's descriptor, or -1. Closing one of the host's files would wait for init. */
int tr_proc_copy_fd(pid_t task, int fd);

#endif
