/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Numbers pairs of numbers in order of first use. pairs.h keeps a row for each. */
#ifndef COMMON_PAIR_INDEX_H
#define COMMON_PAIR_INDEX_H

#include "hash.h"

struct tr_pair {
    uint32_t a, b;
};

struct tr_pair_slot {
    struct tr_pair key;
    uint32_t ordinal; /* the pair's number plus 1; 0 in a free slot */
};

struct tr_pair_index {
    struct tr_pair_slot *slots;
    size_t nslots;
    uint64_t seed;
};

void tr_pair_index_init(struct tr_pair_index *index);
void tr_pair_index_clear(struct tr_pair_index *index);
/* The pair is new, and `number` is how many came before it. */
void tr_pair_index_add(struct tr_pair_index *index, struct tr_pair key, uint32_t number);

/* The key's slot, or the free one where it would go. */
static inline struct tr_pair_slot *tr_pair_index_slot(const struct tr_pair_index *index,
                                                      struct tr_pair key)
{
    for (size_t i = tr_hash_mix(index->seed, (uint64_t)key.a << 32 | key.b);; i++) {
        struct tr_pair_slot *slot = &index->slots[i & (index->nslots - 1)];
        if (!slot->ordinal || (slot->key.a == key.a && slot->key.b == key.b))
            return slot;
    }
}

#endif
