/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Basic blocks, found from what ran and not by reading the code. */
#ifndef FILTER_PROFILE_BASIC_BLOCKS_H
#define FILTER_PROFILE_BASIC_BLOCKS_H

#include "counts.h"

/* Entered as often as its first instruction ran. */
struct tf_basic_block {
    uint32_t first, last; /* instructions */
    uint32_t length;
};

/* Each instruction that ran is in exactly one basic block. */
typedef struct tf_basic_blocks {
    GArray *list;   /* struct tf_basic_block */
    uint32_t *next; /* by instruction that ran: the next in its basic block, or TR_NONE */
} tf_basic_blocks;

tf_basic_blocks *tf_basic_blocks_new(const struct tf_counts *counts);
void tf_basic_blocks_free(tf_basic_blocks *basic_blocks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_basic_blocks, tf_basic_blocks_free)

#endif
