/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two runs, with their processes, threads and instructions paired. */
#ifndef FILTER_REPORTS_DIVERGE_SIDES_H
#define FILTER_REPORTS_DIVERGE_SIDES_H

#include "filter/profile/profile.h"

enum { TF_NEW_SIDE, TF_OLD_SIDE, TF_NSIDES };

/* Partners have the same number in each of these arrays. What is not selected has TR_NONE. */
struct tf_side {
    const tf_profile *profile;
    struct tf_selection selection; /* the profile's, or a part of it; it owns nothing */
    uint32_t *process_pairs;       /* by process */
    uint32_t *thread_pairs;        /* by thread */
    uint64_t *identities; /* by instruction: a hash of its file, its address there and its bytes */
};

typedef struct tf_sides {
    struct tf_side of[TF_NSIDES];
    uint32_t nprocess_pairs, nthread_pairs;
} tf_sides;

/* Borrows both, and adds to `warnings` (char *). NULL if the runs cannot be compared. */
tf_sides *tf_sides_new(const tf_profile *new, const tf_profile *old, GPtrArray *warnings,
                       GError **error);
void tf_sides_free(tf_sides *sides);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_sides, tf_sides_free)

/* Borrows from `sides`: the same for one pair of threads. False if a side has no such thread. */
bool tf_sides_narrow(const tf_sides *sides, uint32_t pair, tf_sides *narrowed);
/* Whether what is selected of a thread may depend on what other threads have done. */
static inline bool tf_side_ties_threads(const struct tf_side *side)
{
    return side->selection.selectors || side->selection.with_threads;
}

/* Whether both runs have an execution digest for each selected thread, and some differ. */
bool tf_sides_differ_in_digests(const tf_sides *sides);

#endif
