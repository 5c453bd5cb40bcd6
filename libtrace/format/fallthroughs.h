/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts by pair of runs, in a table that is fast enough to update on a step. */
#ifndef LIBTRACE_FORMAT_FALLTHROUGHS_H
#define LIBTRACE_FORMAT_FALLTHROUGHS_H

#include "common/hash.h"
#include "tally.h"

struct tr_fallthroughs {
    struct tr_fallthrough *slots; /* a count of 0 marks a free one */
    size_t nslots, nfallthroughs;
    uint64_t seed;
};

void tr_fallthroughs_init(struct tr_fallthroughs *fallthroughs);
void tr_fallthroughs_clear(struct tr_fallthroughs *fallthroughs);
void tr_fallthroughs_grow(struct tr_fallthroughs *fallthroughs);
/* Replaces what `list` holds with the joins, sorted by `from` then `to`. */
void tr_fallthroughs_list(const struct tr_fallthroughs *fallthroughs, GArray *list);

/* `join.count` is not 0. */
static inline void tr_fallthroughs_add(struct tr_fallthroughs *fallthroughs,
                                       struct tr_fallthrough fallthrough)
{
    for (size_t i =
             tr_hash_mix(fallthroughs->seed, (uint64_t)fallthrough.from << 32 | fallthrough.to);
         ; i++) {
        struct tr_fallthrough *slot = &fallthroughs->slots[i & (fallthroughs->nslots - 1)];
        if (!slot->count) {
            *slot = fallthrough;
            if (++fallthroughs->nfallthroughs > fallthroughs->nslots / 2)
                tr_fallthroughs_grow(fallthroughs);
            return;
        }
        if (slot->from == fallthrough.from && slot->to == fallthrough.to) {
            slot->count += fallthrough.count;
            return;
        }
    }
}

#endif
