/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The SHA-256 of a trace's inflated bytes, which every build of zlib agrees on. */
#ifndef TRRECORD_HOST_TRACE_HASH_H
#define TRRECORD_HOST_TRACE_HASH_H

#include "output.h"

/* Both say why they fail. */
/* A device or a pipe cannot be read back, so for those this opens a file to write to first. */
bool rec_trace_open_copy(const struct rec_output *trace, int *copy_fd);
/* `fd` is the trace's own, or the draft, which is then passed on. */
bool rec_trace_hash(int fd, const struct rec_output *trace, char sha256[65]);

#endif
