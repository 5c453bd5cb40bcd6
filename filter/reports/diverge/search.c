/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "search.h"

#include "prefix.h"

/* Where threads took other turns, so many are quicker one by one than a walk of this length. */
#define FEW_NTHREADS 16
#define LONG_WALK_NRUNS (1U << 19)

/* The last logged instruction that both ran may lie far back in the prefix. */
static enum tf_lockstep_outcome search(const tf_sides *sides, uint64_t patience,
                                       struct tf_divergence *result, GError **error)
{
    g_autoptr(tf_prefix) prefix = tf_prefix_new(sides);
    for (uint64_t nback = 0;; nback = 8 * nback + 1) {
        tf_sides rest = *sides;
        for (int side = 0; side < TF_NSIDES; side++)
            rest.of[side].selection.windows = tf_prefix_windows(prefix, side, nback);
        enum tf_lockstep_outcome outcome = tf_lockstep(&rest, patience, result, error);
        for (int side = 0; side < TF_NSIDES; side++)
            g_free(rest.of[side].selection.windows);
        if (outcome != TF_LOCKSTEP_DONE || !result->is_found ||
            result->of[TF_NEW_SIDE].last != TR_NONE || nback >= tf_prefix_length(prefix))
            return outcome;
    }
}

/* In the order in which tf_lockstep() would meet them: what only the old run has comes last. */
static bool precedes(const struct tf_divergence *a, const struct tf_divergence *b)
{
    if (!a->is_found || !b->is_found)
        return a->is_found;
    bool has_ended = a->of[TF_NEW_SIDE].has_ended;
    if (has_ended != b->of[TF_NEW_SIDE].has_ended)
        return !has_ended;
    int side = has_ended ? TF_OLD_SIDE : TF_NEW_SIDE;
    return a->of[side].at < b->of[side].at;
}

static enum tf_lockstep_outcome search_by_thread(const tf_sides *sides, struct tf_divergence *first,
                                                 GError **error)
{
    *first = (struct tf_divergence){ 0 };
    for (uint32_t pair = 0; pair < sides->nthread_pairs; pair++) {
        tf_sides narrowed;
        struct tf_divergence own;
        tf_sides_narrow(sides, pair, &narrowed);
        enum tf_lockstep_outcome outcome = search(&narrowed, UINT64_MAX, &own, error);
        if (outcome != TF_LOCKSTEP_DONE)
            return outcome;
        if (precedes(&own, first))
            *first = own;
    }
    return TF_LOCKSTEP_DONE;
}

/* Only within one process do instruction numbers tell which difference came first. */
static bool may_search_by_thread(const tf_sides *sides)
{
    const struct tf_side *new = &sides->of[TF_NEW_SIDE];
    bool may = sides->nprocess_pairs == 1 && sides->nthread_pairs > 1 &&
               !tf_side_ties_threads(new) && !new->selection.walks_from_start;
    tf_sides narrowed;
    for (uint32_t pair = 0; may && pair < sides->nthread_pairs; pair++)
        may = tf_sides_narrow(sides, pair, &narrowed);
    return may;
}

bool tf_divergence_find(const tf_sides *sides, struct tf_divergence *divergence, GError **error)
{
    bool is_quicker = sides->nthread_pairs <= FEW_NTHREADS && may_search_by_thread(sides);
    enum tf_lockstep_outcome outcome =
        search(sides, is_quicker ? LONG_WALK_NRUNS : UINT64_MAX, divergence, error);
    if (outcome == TF_LOCKSTEP_GIVEN_UP && may_search_by_thread(sides))
        outcome = search_by_thread(sides, divergence, error);
    return outcome == TF_LOCKSTEP_DONE ||
           (outcome == TF_LOCKSTEP_GIVEN_UP &&
            tf_fail(error, "the runs' threads took their turns too differently to be compared at "
                           "once; pick one with --thread"));
}
