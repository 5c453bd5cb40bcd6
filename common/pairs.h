/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows found by a pair of numbers, quickly enough to look one up on every step. */
#ifndef COMMON_PAIRS_H
#define COMMON_PAIRS_H

#include <glib.h>

#include "pair_index.h"

struct tr_pairs {
    GArray *rows; /* in order of first use. Each starts with its pair; the rest starts as zeros. */
    struct tr_pair_index index;
};

void tr_pairs_init(struct tr_pairs *pairs, size_t row_nbytes);
void tr_pairs_clear(struct tr_pairs *pairs);
/* Replaces what `list` holds with the rows, in the order of their pairs. */
void tr_pairs_sorted(const struct tr_pairs *pairs, GArray *list);
uint32_t tr_pairs_append(struct tr_pairs *pairs, struct tr_pair key);

/* The key's slot, or the free one where it would go. */
static inline struct tr_pair_slot *tr_pairs_slot(const struct tr_pairs *pairs, struct tr_pair key)
{
    return tr_pair_index_slot(&pairs->index, key);
}

/* The number of the pair's row, which is added if need be. That may move the rows. */
static inline uint32_t tr_pairs_number(struct tr_pairs *pairs, uint32_t a, uint32_t b)
{
    struct tr_pair key = { a, b };
    uint32_t ordinal = tr_pairs_slot(pairs, key)->ordinal;
    return ordinal ? ordinal - 1 : tr_pairs_append(pairs, key);
}

#define tr_pairs_row(pairs, type, number) (&g_array_index((pairs)->rows, type, number))

#endif
