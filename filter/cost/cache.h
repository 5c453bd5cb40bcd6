/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A set-associative cache that allocates on every miss and evicts the least recently used line. */
#ifndef FILTER_COST_CACHE_H
#define FILTER_COST_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#include "lines.h"

struct tf_cache_config {
    uint64_t nbytes, nways, line_nbytes;
};

struct tf_cache {
    uint64_t *tags; /* each set's, the most recent first */
    uint64_t set_mask;
    unsigned nways, line_bits;
};

/* Reads "SIZE,ASSOC,LINE". Returns what is wrong with it, or NULL. */
const char *tf_cache_config_parse(const char *text, struct tf_cache_config *config);

void tf_cache_init(struct tf_cache *cache, const struct tf_cache_config *config);
void tf_cache_clear(struct tf_cache *cache);
/* Touches every line of the reference, and returns whether any was absent. */
bool tf_cache_misses(struct tf_cache *cache, uint32_t process, uint64_t vaddr, unsigned nbytes);

/* A quick test that most references pass: it hits, and would change nothing. */
static inline bool tf_cache_has_latest(const struct tf_cache *cache, uint32_t process,
                                       uint64_t vaddr, unsigned nbytes)
{
    uint64_t line = vaddr >> cache->line_bits;
    return (vaddr + nbytes - 1) >> cache->line_bits == line &&
           cache->tags[(line & cache->set_mask) * cache->nways] == tf_line_tag(process, line);
}

#endif
