/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A binary search for where a key belongs; bsearch() finds only one that is there. */
#ifndef COMMON_SEARCH_H
#define COMMON_SEARCH_H

#include <stdint.h>

/*
 * The first index below `length` for which `is_before`, an expression in a variable named `middle`,
 * is false; or `length`. It must be true for all that precede that one, and false for the rest.
 */
#define TR_PARTITION_POINT(length, is_before)                                                      \
    ({                                                                                             \
        uint32_t search_low = 0;                                                                   \
        for (uint32_t search_high = (length); search_low < search_high;) {                         \
            uint32_t middle = search_low + (search_high - search_low) / 2;                         \
            if (is_before)                                                                         \
                search_low = middle + 1;                                                           \
            else                                                                                   \
                search_high = middle;                                                              \
        }                                                                                          \
        search_low;                                                                                \
    })

#endif
