/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns --cr3, --space and --thread into a process and thread of one trace. */
#ifndef FILTER_PROFILE_PICK_H
#define FILTER_PROFILE_PICK_H

#include "profile.h"

/* Sets the profile's `selection` and `pick_note` from its options, tables and processes. */
bool tf_pick(tf_profile *profile, GError **error);

#endif
