/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page_map.h"

void tr_page_map_init(struct tr_page_map *map)
{
    tr_pairs_init(&map->pages, sizeof(struct tr_page));
}

void tr_page_map_clear(struct tr_page_map *map)
{
    tr_pairs_clear(&map->pages);
}

void tr_page_map_set(struct tr_page_map *map, uint64_t vaddr, uint64_t paddr)
{
    /* Prefetches of wild addresses must not fill the table. */
    if (tr_page_map_paddr(map, vaddr) == paddr)
        return;
    struct tr_pair number = tr_page_number(vaddr);
    uint32_t row = tr_pairs_number(&map->pages, number.a, number.b);
    tr_pairs_row(&map->pages, struct tr_page, row)->paddr = paddr;
}
