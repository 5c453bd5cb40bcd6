/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One process's part of the sums. A trace's tally covers all processes together, as one for each
 * would take memory without bound, so these are read again when they are asked for.
 */
#ifndef LIBTRACE_READ_PROCESS_SUMS_H
#define LIBTRACE_READ_PROCESS_SUMS_H

#include "libtrace/format/sums.h"
#include "reader.h"

/* Each is called for a chunk's rows, so a block or an edge may come many times. */
struct tr_sums_visitor {
    void (*block)(const struct tr_block_sum *sum, void *data);
    void (*edge)(const struct tr_edge_sum *sum, void *data); /* optional */
    void *data;
};

/* On failure fills `err` and returns false. */
bool tr_trace_visit_sums(struct tr_trace *trace, uint32_t process,
                         const struct tr_sums_visitor *visitor, struct tr_error *err);

#endif
