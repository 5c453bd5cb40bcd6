/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts by pair of runs, in a table that is fast enough to update on a step. */
#ifndef LIBTRACE_FORMAT_FALLTHROUGHS_H
#define LIBTRACE_FORMAT_FALLTHROUGHS_H

#include "common/hash.h"
#include "tally.h"

struct tr_joins {
    struct tr_join *slots; /* a count of 0 marks a free one */
    size_t nslots, njoins;
    uint64_t seed;
};

void tr_joins_init(struct tr_joins *joins);
void tr_joins_clear(struct tr_joins *joins);
void tr_joins_grow(struct tr_joins *joins);
/* Replaces what `list` holds with the joins, sorted by `from` then `to`. */
void tr_joins_list(const struct tr_joins *joins, GArray *list);

/* `join.count` is not 0. */
static inline void tr_joins_add(struct tr_joins *joins, struct tr_join join)
{
    for (size_t i = tr_hash_mix(joins->seed, (uint64_t)join.from << 32 | join.to);; i++) {
        struct tr_join *slot = &joins->slots[i & (joins->nslots - 1)];
        if (!slot->count) {
            *slot = join;
            if (++joins->njoins > joins->nslots / 2)
                tr_joins_grow(joins);
            return;
        }
        if (slot->from == join.from && slot->to == join.to) {
            slot->count += join.count;
            return;
        }
    }
}

#endif
