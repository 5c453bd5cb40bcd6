/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where linear pages lie in physical memory. A trace that tells has metadata physical=1. */
#ifndef LIBTRACE_PACKED_PAGE_MAP_H
#define LIBTRACE_PACKED_PAGE_MAP_H

#include "common/pair_index.h"
#include "libtrace/include/accesses.h"

struct tr_page_map {
    struct tr_array *pages; /* struct tr_page */
    struct tr_pair_index numbers;
};

struct tr_page {
    struct tr_pair number; /* its two halves */
    uint64_t paddr;        /* of its start */
};

static inline struct tr_pair tr_page_number(uint64_t vaddr)
{
    return (struct tr_pair){ (uint32_t)(vaddr >> TR_PAGE_BITS >> 32),
                             (uint32_t)(vaddr >> TR_PAGE_BITS) };
}

/* Of any byte. TR_NO_PADDR if its page has none, as a prefetch's may not. */
static inline uint64_t tr_page_map_paddr(const struct tr_page_map *map, uint64_t vaddr)
{
    uint32_t ordinal = tr_pair_index_slot(&map->numbers, tr_page_number(vaddr))->ordinal;
    return ordinal ? TR_TABLE_ROW_(struct tr_page, map->pages, ordinal - 1)->paddr |
                         vaddr % TR_PAGE_NBYTES
                   : TR_NO_PADDR;
}

/* The pages that some bytes lie in. */
struct tr_page_span {
    uint64_t vaddr; /* where the first starts */
    uint64_t npages;
};

static inline struct tr_page_span tr_page_span(uint64_t vaddr, uint64_t nbytes)
{
    uint64_t offset = vaddr % TR_PAGE_NBYTES;
    return (struct tr_page_span){ vaddr - offset,
                                  (offset + nbytes + TR_PAGE_NBYTES - 1) / TR_PAGE_NBYTES };
}

#endif
