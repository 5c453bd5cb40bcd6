/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How often execution reached each function symbol and label. */
#ifndef FILTER_PROFILE_LABELS_H
#define FILTER_PROFILE_LABELS_H

#include "profile.h"

/*
 * A sorted ranking whose items are symbols: for each process, all those within functions that ran.
 * NULL on failure.
 */
GArray *tf_labels_rank(const tf_profile *profile, GError **error);

enum tf_labels_kept {
    TF_LABELS_NONE,  /* functions at most */
    TF_LABELS_NAMED, /* an assembly programmer's own, but the assembler dropped any .L ones */
    TF_LABELS_ALL,
};

/* Judges the program itself, or all code that ran when none of the program's did. */
enum tf_labels_kept tf_labels_kept(const tf_profile *profile);

#endif
