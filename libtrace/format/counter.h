/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks steps and sums them, a chunk at a time. */
#ifndef LIBTRACE_FORMAT_COUNTER_H
#define LIBTRACE_FORMAT_COUNTER_H

#include "sums.h"

struct tr_counter;

/* Borrows `tables`, which may grow meanwhile. */
struct tr_counter *tr_counter_new(const struct tr_tables *tables);
void tr_counter_free(struct tr_counter *counter);

/* For a new counter that starts at a later chunk. It misses fall-through edges into that one. */
void tr_counter_resume(struct tr_counter *counter, const struct tr_sums *next);

/*
 * Counts steps until the chunk is full: it has TR_MAX_CHUNK_STEPS, or `max_instructions` or more.
 * Returns how many it took. At an invalid step it stops for good, and tr_counter_error() says why.
 */
size_t tr_counter_add(struct tr_counter *counter, const tr_step *steps, size_t nsteps,
                      uint64_t max_instructions);
bool tr_counter_is_full(const struct tr_counter *counter, uint64_t max_instructions);
const char *tr_counter_error(const struct tr_counter *counter);

/* Starts the next chunk. The sums of the one that ended last until the next call. */
const struct tr_sums *tr_counter_close_chunk(struct tr_counter *counter);

#endif
