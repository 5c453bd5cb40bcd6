/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Work that a profile's total leaves out or does not measure, so that a regression could hide in
 * it. The functions that return a bool need the selection, and fail only if a walk does.
 */
#ifndef FILTER_PROFILE_BLIND_SPOTS_H
#define FILTER_PROFILE_BLIND_SPOTS_H

#include "profile.h"

/* Each of these fills in its part of the profile's `blind_spots`, and adds any warning. */
void tf_find_other_processes(tf_profile *profile);
void tf_find_fixed_time(tf_profile *profile);
/* After a walk with call stacks. */
void tf_find_lost_frames(tf_profile *profile);
bool tf_find_spinning(tf_profile *profile, GError **error);
/* Costs least after a walk of the selection. */
bool tf_find_other_threads(tf_profile *profile, GError **error);

/* The instructions of the selected threads, whatever else is selected. */
uint64_t tf_selected_threads_total(const tf_profile *profile);
/* The same for another selection. */
uint64_t tf_threads_total(const tf_profile *profile, const struct tf_selection *selection);
/* Metadata of the form "1,2,3". False if it has another number of fields. */
bool tf_parse_numbers(const char *text, uint64_t *numbers, size_t nnumbers);

#define TF_MAX_QUIET_SPIN_PERCENT 1

/* How the warning of tf_find_other_processes() starts, since a diff has one of its own. */
#define TF_CHILDREN_LEFT_OUT "the program's children are left out"

#define tf_profile_warn(profile, ...)                                                              \
    g_ptr_array_add((profile)->warnings, g_strdup_printf(__VA_ARGS__))

#endif
