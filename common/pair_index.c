/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pair_index.h"

#define FIRST_NSLOTS 64

void tr_pair_index_init(struct tr_pair_index *index)
{
    *index = (struct tr_pair_index){ TR_NEW_ZEROED(struct tr_pair_slot, FIRST_NSLOTS), FIRST_NSLOTS,
                                     tr_hash_new_seed() };
}

void tr_pair_index_clear(struct tr_pair_index *index)
{
    tr_free(index->slots);
}

static void grow(struct tr_pair_index *index)
{
    TR_AUTO_FREE struct tr_pair_slot *old = index->slots;
    size_t nold = index->nslots;
    index->nslots *= 2;
    index->slots = TR_NEW_ZEROED(struct tr_pair_slot, index->nslots);
    for (size_t i = 0; i < nold; i++)
        if (old[i].ordinal)
            *tr_pair_index_slot(index, old[i].key) = old[i];
}

void tr_pair_index_add(struct tr_pair_index *index, struct tr_pair key, uint32_t number)
{
    *tr_pair_index_slot(index, key) = (struct tr_pair_slot){ key, number + 1 };
    if (number >= index->nslots / 2)
        grow(index);
}
