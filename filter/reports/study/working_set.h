/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How much memory each interval of the selected instructions touched, in whole lines. */
#ifndef FILTER_REPORTS_STUDY_WORKING_SET_H
#define FILTER_REPORTS_STUDY_WORKING_SET_H

#include "filter/profile/profile.h"

#define TR_WORKING_SET_LINE_NBYTES 64

struct tr_phase {
    uint64_t at;               /* the number of its first instruction */
    uint64_t ninsns, unlogged; /* the first includes the second, which touch nothing known */
    uint64_t code_nbytes, data_nbytes;
};

typedef struct tr_working_set tr_working_set;

/* Borrows `profile`. `interval` is 1 or more. */
tr_working_set *tr_working_set_new(const tr_profile *profile, uint64_t interval);
void tr_working_set_free(tr_working_set *set);

/* A tr_event_visitor, for an observer with `needs_accesses`. Passes over unselected moments. */
bool tr_working_set_visit(const struct tr_walk_event *event, void *set);
/* struct tr_phase, owned by `set`. The last may be short. */
const GArray *tr_working_set_phases(const tr_working_set *set);
/* Without --mem there is none, and each `data_nbytes` is 0. */
bool tr_working_set_has_data(const tr_working_set *set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_working_set, tr_working_set_free)

#endif
