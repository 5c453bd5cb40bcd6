/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What each function cost in each benchmark, from one walk however many there are. Benchmarks nest
 * and overlap, so costs go to the set of those that are open, and are shared out afterwards.
 */
#ifndef FILTER_REPORTS_DIFF_TALLY_H
#define FILTER_REPORTS_DIFF_TALLY_H

#include "common/pairs.h"
#include "filter/print/cell.h"
#include "filter/profile/profile.h"

#define TF_EMPTY_SET 0

typedef struct tf_tally {
    const tf_profile *profile;
    uint64_t open; /* the set that is open, whatever the call stack holds */
    /* Optional sets: by function, open under it; by instruction, open in it and what it calls. */
    uint32_t *of_function, *of_insn;
    /* The rest is private. */
    struct tr_pairs sets, cells;
} tf_tally;

/* Borrows `profile`. */
tf_tally *tf_tally_new(const tf_profile *profile);
void tf_tally_free(tf_tally *tally);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_tally, tf_tally_free)

/* The set that also holds this benchmark. */
uint32_t tf_tally_with(tf_tally *tally, uint32_t set, uint32_t benchmark);
bool tf_tally_holds(const tf_tally *tally, uint32_t set, uint32_t benchmark);

/* Adds the costs of what is selected. */
bool tf_tally_walk(tf_tally *tally, const struct tf_selection *selection, GError **error);
/* A new array with the counts and functions of each benchmark, as a baseline holds them. */
json_t *tf_tally_benchmarks(const tf_tally *tally, uint32_t nbenchmarks);

#endif
