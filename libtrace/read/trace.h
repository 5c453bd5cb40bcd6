/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What lies behind the public handle of a trace. */
#ifndef LIBTRACE_READ_TRACE_H
#define LIBTRACE_READ_TRACE_H

#include "unpacker.h"

struct tr_trace {
    struct tr_heap *heap; /* which holds all but the spares */
    int own_fd;           /* or -1 */
    struct tr_records records;
    struct tr_tables tables;
    struct tr_tally *tally;
    struct tr_chunks chunks;
    bool skims;
    struct tr_array *digests; /* uint64_t, by thread, or empty */
    struct tr_ending ending;
    bool damaged;
    struct tr_error damage;

    /* Each is NULL, or not in use. It spares the next user what the last has done. */
    struct tr_unpacker *spare_unpacker; /* for tr_decoder_new() */
    struct tr_sums_reader *_Atomic spare_sums_reader;
};

/* It shares nothing that changes: it takes its unpacker from `spare`, and leaves it there. */
struct tr_decoder *tr_decoder_new_apart(const struct tr_trace *trace, struct tr_unpacker **spare);
void tr_sums_reader_free(struct tr_sums_reader *sums);

#endif
