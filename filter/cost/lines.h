/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory as lines of 2^bits bytes. */
#ifndef FILTER_COST_LINES_H
#define FILTER_COST_LINES_H

#include <stdint.h>

/* Never 0. Processes share no line: user addresses leave the top bits free for the process. */
static inline uint64_t tf_line_tag(uint32_t process, uint64_t line)
{
    return (line ^ (uint64_t)process << 44) | 1ULL << 63;
}

static inline uint64_t tf_lines_spanned(uint64_t vaddr, uint64_t nbytes, unsigned bits)
{
    uint64_t mask = (1ULL << bits) - 1;
    return ((vaddr & mask) + nbytes + mask) >> bits;
}

#endif
