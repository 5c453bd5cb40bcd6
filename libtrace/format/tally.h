/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums over a sequence of steps: all that a count needs once order is dropped. */
#ifndef LIBTRACE_FORMAT_TALLY_H
#define LIBTRACE_FORMAT_TALLY_H

#include "tables.h"

/* Borrows `tables`, which may grow meanwhile. */
struct tr_tally *tr_tally_new(const struct tr_tables *tables);
void tr_tally_free(struct tr_tally *tally);
/* Gives it a row for each that the tables have gained. */
void tr_tally_follow_tables(struct tr_tally *tally);

#endif
