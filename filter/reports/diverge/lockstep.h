/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Walks two runs side by side, until a thread and its partner differ. */
#ifndef FILTER_REPORTS_DIVERGE_LOCKSTEP_H
#define FILTER_REPORTS_DIVERGE_LOCKSTEP_H

#include "sides.h"

/* One side of a difference. Positions are instruction numbers. */
struct tf_course {
    uint32_t thread;  /* TR_NONE if the run has no instruction of such a thread */
    uint32_t last;    /* the last logged instruction that both ran, or TR_NONE */
    uint64_t last_at; /* of that */
    uint64_t gap_at;  /* where the unlogged code starts that both ran since, if any */
    bool has_ended;
    uint32_t next; /* the instruction that differs; TR_NONE if it is unlogged or there is none */
    uint64_t at;   /* of that, or just after the thread's last */
};

struct tf_divergence {
    bool is_found;
    bool follows_gap;
    struct tf_course of[TF_NSIDES];
};

enum tf_lockstep_outcome { TF_LOCKSTEP_FAILED, TF_LOCKSTEP_DONE, TF_LOCKSTEP_GIVEN_UP };

/*
 * Gives up after `patience` blocks and gaps of the old run, or when too many of them wait for their
 * thread's turn in the new.
 */
enum tf_lockstep_outcome tf_lockstep(const tf_sides *sides, uint64_t patience,
                                     struct tf_divergence *result, GError **error);

#endif
