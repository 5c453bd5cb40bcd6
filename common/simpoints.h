/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SimPoint's choice of intervals: a file with "INTERVAL CLUSTER" on each line. */
#ifndef COMMON_SIMPOINTS_H
#define COMMON_SIMPOINTS_H

#include <glib.h>
#include <stdint.h>

#define TR_SIMPOINTS_MAX 10000

struct tr_simpoint {
    uint64_t interval, cluster; /* both count from 0 */
    uint64_t first, count;      /* its instructions, with the warm-up before them */
    uint64_t warmup;            /* less than was asked for, near the program's start */
};

/*
 * Reads an array of struct tr_simpoint, in order of time, for intervals of `length` instructions.
 * On failure returns NULL and sets `*problem` to a message that the caller frees.
 */
GArray *tr_simpoints_read(const char *path, uint64_t length, uint64_t warmup, char **problem);

#endif
