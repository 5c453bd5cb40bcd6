/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the tables in memory that are too hot or too large for GHashTable. No file depends on it. */
#ifndef COMMON_HASH_H
#define COMMON_HASH_H

#include <string.h>
#include <sys/random.h>

#include "heap.h"

/* No file can foresee it, so none can make all its keys collide. */
static inline uint64_t tr_hash_new_seed(void)
{
    uint64_t seed;
    bool is_random = getrandom(&seed, sizeof seed, GRND_NONBLOCK) == sizeof seed;
    return is_random ? seed : (uintptr_t)getrandom;
}

/* For tr_free(). Zeroed by hand: a fresh page that is read before it is written takes two faults.
 */
static inline void *tr_hash_new_buckets(size_t nbuckets, size_t bucket_nbytes)
{
    return memset(tr_allocate(nbuckets * bucket_nbytes, false), 0, nbuckets * bucket_nbytes);
}

static inline uint64_t tr_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

#endif
