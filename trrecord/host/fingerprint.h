/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a bundle keeps of a trace, so that a replay can tell whether it ran the same. */
#ifndef TRRECORD_HOST_FINGERPRINT_H
#define TRRECORD_HOST_FINGERPRINT_H

#include <stdint.h>

#include "output.h"

/* Of some threads. It depends on no encoding or release, nor on what was logged. */
struct rec_execution {
    uint64_t digest, ninstructions, rep_iterations;
};

struct rec_fingerprint {
    char sha256[65]; /* of the inflated bytes, which every build of zlib agrees on */
    struct rec_execution all, first_process;
};

/* Both say why they fail. */
/* A device or a pipe cannot be read back, so for those this opens a file to write to first. */
bool rec_trace_open_copy(const struct rec_output *trace, int *copy_fd);
/* `fd` is the trace's own, or the copy, which is then passed on. */
bool rec_fingerprint_take(int fd, const struct rec_output *trace, struct rec_fingerprint *print);

#endif
