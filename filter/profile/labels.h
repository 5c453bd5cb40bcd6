/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How often execution reached each function symbol and label. */
#ifndef FILTER_PROFILE_LABELS_H
#define FILTER_PROFILE_LABELS_H

#include "profile.h"

/*
 * A sorted ranking whose items are symbols: in each process, every one in a function that ran.
 * NULL on failure.
 */
GArray *tr_labels_rank(const tr_profile *profile, GError **error);

enum tr_labels_kept {
    TR_LABELS_NONE,  /* functions at most */
    TR_LABELS_NAMED, /* an assembly programmer's own, but the assembler dropped any .L ones */
    TR_LABELS_ALL,
};

/* Judges the program itself, or all code that ran when none of the program's did. */
enum tr_labels_kept tr_labels_kept(const tr_profile *profile);

#endif
