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

/* There is a digest for each thread, or none. The caller frees the payload. */
struct tr_bytes *tr_end_encode(const struct tr_end *end, const uint64_t *digests,
                               uint32_t ndigests);
/* Appends the digests of all `nthreads` threads, or of none. NULL, or the cause of failure. */
const char *tr_end_decode(struct tr_end *end, struct tr_array *digests,
                          const struct tr_bytes *payload, uint32_t version, uint32_t nthreads);

#endif
