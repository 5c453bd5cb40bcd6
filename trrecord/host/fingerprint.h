/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a bundle keeps of a trace, so that a replay can tell whether it ran the same. */
#ifndef TRRECORD_HOST_FINGERPRINT_H
#define TRRECORD_HOST_FINGERPRINT_H

#include <stdint.h>

#include "output.h"

struct rec_fingerprint {
    char sha256[65]; /* of the inflated bytes, which every build of zlib agrees on */
    /* These are of all threads, and depend on no encoding or release. */
    uint64_t execution, ninstructions, rep_iterations;
};

/* Both say why they fail. */
/* A device or a pipe cannot be read back, so for those this opens a file to write to first. */
bool rec_trace_open_copy(const struct rec_output *trace, int *copy_fd);
/* `fd` is the trace's own, or the copy, which is then passed on. */
bool rec_fingerprint_take(int fd, const struct rec_output *trace, struct rec_fingerprint *print);

#endif
