/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes and changes a page map. */
#ifndef LIBTRACE_FORMAT_PAGE_MAP_H
#define LIBTRACE_FORMAT_PAGE_MAP_H

#include "libtrace/packed/page_map.h"

void tr_page_map_init(struct tr_page_map *map);
void tr_page_map_clear(struct tr_page_map *map);
/* Both addresses start a page, unless `paddr` is TR_NO_PADDR. */
void tr_page_map_set(struct tr_page_map *map, uint64_t vaddr, uint64_t paddr);

#endif
