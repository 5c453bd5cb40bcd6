/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A set-associative cache that allocates on every miss and evicts the least recently used line. */
#ifndef FILTER_REPORTS_STUDY_CACHE_H
#define FILTER_REPORTS_STUDY_CACHE_H

#include <stdbool.h>
#include <stdint.h>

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

#endif
