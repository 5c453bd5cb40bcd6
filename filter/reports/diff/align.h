/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs the equal items of two sequences, as a patience diff does. */
#ifndef FILTER_REPORTS_DIFF_ALIGN_H
#define FILTER_REPORTS_DIFF_ALIGN_H

#include <stdint.h>

#include "filter/base/renames.h"

#define TF_UNPAIRED UINT32_MAX

typedef struct tf_alignment {
    uint32_t lengths[TF_SIDES];
    uint32_t *partners[TF_SIDES]; /* by item: one of the other side, or TF_UNPAIRED */
} tf_alignment;

/* Nothing is paired yet. */
tf_alignment *tf_alignment_new(uint32_t old_length, uint32_t new_length);
void tf_alignment_free(tf_alignment *alignment);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_alignment, tf_alignment_free)

/* `texts` has a char * for each item, by side. It keeps the order, and the pairs made so far. */
void tf_align(tf_alignment *alignment, GPtrArray *const *texts);
/* After that: pairs what moved past other items, where its text occurs once on each side. */
void tf_align_moved(tf_alignment *alignment, GPtrArray *const *texts);
/* Last of all: pairs what follows a pair on both sides, if over half of its text stayed. */
void tf_align_edited(tf_alignment *alignment, GPtrArray *const *texts);

static inline void tf_align_pair(tf_alignment *alignment, uint32_t old, uint32_t new)
{
    alignment->partners[TF_OLD][old] = new;
    alignment->partners[TF_NEW][new] = old;
}

#endif
