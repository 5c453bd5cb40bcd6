/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What one chunk of steps adds up to. */
#ifndef LIBTRACE_FORMAT_SUMS_H
#define LIBTRACE_FORMAT_SUMS_H

#include "tally.h"

struct tr_thread_sum {
    uint32_t thread; /* a lane */
    struct tr_totals totals;
};

struct tr_mark_sum {
    uint32_t mark, count;
};

/* Each array is sorted by the fields that are no counts, and has no row that counts nothing. */
struct tr_sums {
    uint64_t first_instruction; /* how many came before, logged or not */
    uint32_t first_thread;      /* the lane that is current as the chunk starts, or TR_NONE */
    uint32_t nsteps;
    bool empties_dictionary;  /* before its own paths are added */
    struct tr_array *threads; /* struct tr_thread_sum */
    struct tr_array *blocks;  /* struct tr_block_sum */
    struct tr_array *edges;   /* struct tr_edge_sum */
    struct tr_array *marks;   /* struct tr_mark_sum */
    struct tr_array *kernel;  /* struct tr_kernel_count */
};

void tr_sums_init(struct tr_sums *sums);
void tr_sums_clear(struct tr_sums *sums);
void tr_sums_empty(struct tr_sums *sums);
/* Sorts all but the blocks, and merges rows of the same edge. */
void tr_sums_sort(struct tr_sums *sums);
struct tr_bytes *tr_sums_encode(const struct tr_sums *sums);
/* NULL, or the cause of failure. It checks the syntax; tr_tally_accept() checks the sense. */
const char *tr_sums_decode(struct tr_sums *sums, const struct tr_bytes *payload, uint32_t version,
                           const struct tr_tables *tables);

/* Adds the next chunk's sums and returns NULL, or adds nothing and returns what is wrong. */
const char *tr_tally_accept(struct tr_tally *tally, const struct tr_sums *sums);

#endif
