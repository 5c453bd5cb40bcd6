/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a trace, checks all of it, and gives its tables and sums. decoder.h gives the order. */
#ifndef LIBTRACE_READ_READER_H
#define LIBTRACE_READ_READER_H

#include "libtrace/format/tally.h"

struct tr_trace;

struct tr_error {
    uint64_t offset; /* in the inflated stream */
    char text[160];
};

enum tr_damage_policy { TR_REFUSE_DAMAGE, TR_KEEP_WHAT_PRECEDES_DAMAGE };

/*
 * Borrows `fd` until tr_trace_free(). It may be a pipe, and hold gzip or plain bytes. Every number
 * in the tables is checked to be in range, and the total of all instructions fits in 63 bits.
 * On failure fills `err` and returns NULL.
 */
struct tr_trace *tr_trace_open(int fd, enum tr_damage_policy policy, struct tr_error *err);
/*
 * The same, for a reader that will seek: where the file allows, it passes over all of each chunk
 * but its sums unread. Damage to those then shows only when a decoder reaches them.
 */
struct tr_trace *tr_trace_skim(int fd, enum tr_damage_policy policy, struct tr_error *err);
void tr_trace_free(struct tr_trace *trace);

/* These pointers last until tr_trace_free(). */
const struct tr_tables *tr_trace_tables(const struct tr_trace *trace);
const struct tr_tally *tr_trace_tally(const struct tr_trace *trace);
const struct tr_ending *tr_trace_ending(const struct tr_trace *trace);
/* Of one thread. False when the trace has none, as in format 1 or after damage. */
bool tr_trace_digest(const struct tr_trace *trace, uint32_t thread, uint64_t *digest);
uint32_t tr_trace_version(const struct tr_trace *trace);
/* NULL, or the damage at which reading stopped. The ending is then incomplete. */
const struct tr_error *tr_trace_damage(const struct tr_trace *trace);

#endif
