/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Learns about other tasks from /proc. A task may be gone by the time that it is asked about. */
#ifndef GUEST_INIT_PROCFS_H
#define GUEST_INIT_PROCFS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define INIT_PRINTF(n) __attribute__((format(printf, n, (n) + 1)))

/* The start of a file, as a string; "" if it cannot be read. Returns `text`. */
INIT_PRINTF(3) char *init_proc_read(char *text, size_t room, const char *path_format, ...);
/* The number after `key` in such a text, or 0. */
unsigned long init_proc_number(const char *text, const char *key);

/* Tries each number that names an entry of the folder, until `test` says yes. */
typedef bool init_proc_test(int number, const void *context);
INIT_PRINTF(3)
bool init_proc_any(init_proc_test *test, const void *context, const char *path_format, ...);

/* Whether the descriptor's link in /proc starts so. */
bool init_proc_fd_is(pid_t task, int fd, const char *prefix);
/* A copy of the task's descriptor, or -1. Closing one of the host's files would wait for init. */
int init_proc_copy_fd(pid_t task, int fd);

#endif
