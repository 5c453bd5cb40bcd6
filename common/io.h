/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whole reads and writes on descriptors, carried on through signals, and the identity of files. */
#ifndef COMMON_IO_H
#define COMMON_IO_H

#include <stdbool.h>
#include <stddef.h>

/* False on failure, with errno set; an early end of file is EPIPE. */
bool tr_read_all(int fd, void *data, size_t nbytes);
bool tr_write_all(int fd, const void *data, size_t nbytes);

/* Whether both paths lead to one file that exists. */
bool tr_is_same_file(const char *one, const char *other);
bool tr_is_open_as(const char *path, int fd);

#endif
