/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "page_map.h"

#include "array.h"

void tr_page_map_init(struct tr_page_map *map)
{
    map->pages = TR_ARRAY_NEW_ZEROED(struct tr_page);
    tr_pair_index_init(&map->numbers);
}

void tr_page_map_clear(struct tr_page_map *map)
{
    tr_array_free(map->pages);
    tr_pair_index_clear(&map->numbers);
}

void tr_page_map_set(struct tr_page_map *map, uint64_t vaddr, uint64_t paddr)
{
    /* Prefetches of wild addresses must not fill the table. */
    if (tr_page_map_paddr(map, vaddr) == paddr)
        return;
    struct tr_page *page = tr_array_row_of_pair(map->pages, &map->numbers, tr_page_number(vaddr));
    page->paddr = paddr;
}
