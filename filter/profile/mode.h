/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whose instructions a profile is of: the program's, the kernel's, or both. */
#ifndef FILTER_PROFILE_MODE_H
#define FILTER_PROFILE_MODE_H

#include "profile.h"

/* Once the process is picked. Without --mode, one that is all kernel is shown as such. */
bool tf_choose_mode(tf_profile *profile, GError **error);
/* To end a message that something did not run: "", or what the mode hides. */
const char *tf_mode_advice(const tf_profile *profile);
/* Whether this module, or TR_NONE, is the kernel of trrecord's guest. */
bool tf_is_guest_kernel(const tf_profile *profile, uint32_t module);

/* Whether the kernel's work is counted beside the profile's instructions, and not among them. */
static inline bool tf_counts_kernel_apart(const tf_profile *profile)
{
    return profile->tables->causes->len && !profile->selection.with_kernel;
}

#endif
