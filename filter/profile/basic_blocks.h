/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Basic blocks, found from what ran and not from the code's shape. */
#ifndef FILTER_PROFILE_BASIC_BLOCKS_H
#define FILTER_PROFILE_BASIC_BLOCKS_H

#include "counts.h"

/* Entered as often as its first instruction ran. */
struct tr_basic_block {
    uint32_t first, last; /* instructions */
    uint32_t length;
};

/* Each instruction that ran is in exactly one block. */
typedef struct tr_basic_blocks {
    GArray *list;   /* struct tr_basic_block */
    uint32_t *next; /* by instruction: the one after it in its block, or TR_NONE */
} tr_basic_blocks;

tr_basic_blocks *tr_basic_blocks_new(const struct tr_counts *counts);
void tr_basic_blocks_free(tr_basic_blocks *basic_blocks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_basic_blocks, tr_basic_blocks_free)

#endif
