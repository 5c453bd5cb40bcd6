/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of --function that needs DWARF: the copies of a function inside others. */
#ifndef FILTER_SELECT_BY_INLINED_H
#define FILTER_SELECT_BY_INLINED_H

#include "filter/profile/profile.h"

typedef struct tf_inlined_search tf_inlined_search;

/* Borrows `profile`, and reads the DWARF of its logged code. */
tf_inlined_search *tf_inlined_search_new(tf_profile *profile);
void tf_inlined_search_free(tf_inlined_search *search);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_inlined_search, tf_inlined_search_free)

/* Takes the functions that answer to `name`. Returns whether an inlined copy of one ran. */
bool tf_inlined_search_want(tf_inlined_search *search, const char *name);
/* Once the selection's `wanted` is complete: adds the copies to the selection, and warns. */
void tf_inlined_search_finish(tf_inlined_search *search);

/* For a name that is not found: adds to `names` those of the inlined functions, which it lends. */
void tf_inlined_search_list(const tf_inlined_search *search, GPtrArray *names);
/* Why some module's inlined functions are unknown, for the caller to free; or NULL. */
char *tf_inlined_search_problem(const tf_inlined_search *search);

#endif
