/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which addresses the caches, the working set and the exports see: virtual or physical. */
#ifndef FILTER_COST_ADDRESSES_H
#define FILTER_COST_ADDRESSES_H

#include "filter/profile/profile.h"

/* The trace has physical ones, and no --virtual was given. */
bool tf_addresses_are_physical(const tf_profile *profile);

/* Bytes that lie together. */
struct tf_bytes_at {
    uint64_t address, nbytes;
};

/*
 * Takes from `rest`, which is virtual, as much as is sure to lie together, and returns where that
 * is. `pages` is NULL for virtual addresses, and else that of the walk event's batch.
 */
static inline struct tf_bytes_at tf_take_part(const struct tr_page_map *pages,
                                              struct tf_bytes_at *rest)
{
    struct tf_bytes_at part = *rest;
    if (pages) {
        part.nbytes = MIN(rest->nbytes, TR_PAGE_NBYTES - rest->address % TR_PAGE_NBYTES);
        part.address = tr_page_map_paddr(pages, rest->address);
    }
    rest->address += part.nbytes;
    rest->nbytes -= part.nbytes;
    return part;
}

#endif
