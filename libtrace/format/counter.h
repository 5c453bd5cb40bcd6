/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks a chunk's items and sums them. */
#ifndef LIBTRACE_FORMAT_COUNTER_H
#define LIBTRACE_FORMAT_COUNTER_H

#include "paths.h"
#include "sums.h"

struct tr_counter;

/* Borrows `paths`, which may change between chunks, as may their tables. */
struct tr_counter *tr_counter_new(const struct tr_paths *paths);
void tr_counter_free(struct tr_counter *counter);

/* The next chunk is this later one. Fall-through edges from those before it will be missed. */
void tr_counter_resume(struct tr_counter *counter, const struct tr_sums *next);

/* Fills `sums` for the next chunk and returns NULL, or returns why its items are invalid. */
const char *tr_counter_sum(struct tr_counter *counter, const tr_item *items, size_t nitems,
                           struct tr_sums *sums);

#endif
