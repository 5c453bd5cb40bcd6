/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The record that ends a trace. */
#ifndef LIBTRACE_FORMAT_END_H
#define LIBTRACE_FORMAT_END_H

#include "tally.h"

#define TR_MAX_EXIT_STATUS 255 /* and the highest signal */

struct tr_end {
    struct tr_ending ending;
    uint64_t nchunks;
    struct tr_totals totals;
};

/* `digests` has a uint64_t for each thread, or is NULL. The caller frees the payload. */
GString *tr_end_encode(const struct tr_end *end, const GArray *digests);
/* Appends the digests of all `nthreads` threads, or of none. NULL, or the cause of failure. */
const char *tr_end_decode(struct tr_end *end, GArray *digests, const GString *payload,
                          uint32_t version, uint32_t nthreads);

#endif
