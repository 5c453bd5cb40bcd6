/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the first instruction at which a thread and its partner differ. */
#ifndef FILTER_REPORTS_DIVERGE_SEARCH_H
#define FILTER_REPORTS_DIVERGE_SEARCH_H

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

/* Of several threads' differences, it finds the one that the new run reaches first. */
bool tf_divergence_find(const tf_sides *sides, struct tf_divergence *divergence, GError **error);

#endif
