/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The host's standard streams. A wait on them ends early when the run is interrupted. */
#ifndef TRRECORD_HOST_STREAMS_H
#define TRRECORD_HOST_STREAMS_H

#include <stdbool.h>
#include <sys/types.h>

/* Opens /dev/null on any that is closed, so that no other file takes its number. */
void rec_streams_reserve(void);
/* Reads all `nbytes` unless the input ends. Returns how many, or -1 with errno set. */
ssize_t rec_streams_read(char *block, size_t nbytes);
/* False on failure, with errno set. */
bool rec_streams_write(int fd, const char *bytes, size_t nbytes);

#endif
