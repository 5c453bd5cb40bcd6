/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How much memory each interval of the selected instructions touched, in whole lines. */
#ifndef FILTER_REPORTS_STUDY_WORKING_SET_H
#define FILTER_REPORTS_STUDY_WORKING_SET_H

#include "filter/profile/profile.h"

#define TF_WORKING_SET_LINE_NBYTES 64

/* What one interval touched. */
struct tf_phase {
    uint64_t at;               /* the number of its first instruction */
    uint64_t ninsns, unlogged; /* the first includes the second, which touch nothing known */
    uint64_t code_nbytes, data_nbytes;
};

typedef struct tf_working_set tf_working_set;

/* Borrows `profile`. `interval` is 1 or more. */
tf_working_set *tf_working_set_new(const tf_profile *profile, uint64_t interval);
void tf_working_set_free(tf_working_set *set);

/* A tf_event_visitor, for an observer with `needs_accesses`. Passes over unselected events. */
bool tf_working_set_visit(const struct tf_walk_event *event, void *set);
/* struct tf_phase, owned by `set`. The last may be short. */
const GArray *tf_working_set_phases(const tf_working_set *set);
/* Without --mem there is none, and each `data_nbytes` is 0. */
bool tf_working_set_has_data(const tf_working_set *set);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_working_set, tf_working_set_free)

#endif
