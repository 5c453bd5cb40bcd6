/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SplitMix64. GLib's generator is too slow to seed once for each trial in the guest. */
#ifndef CPU_RANDOM_H
#define CPU_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    return scramble(hash + value + 0x9e3779b97f4a7c15);
}

/* C leaves the order of operands open, so call these at most once in an expression. */
static inline uint64_t random_bits(uint64_t *seed)
{
    return scramble(*seed += 0x9e3779b97f4a7c15);
}

static inline unsigned random_below(uint64_t *seed, unsigned limit)
{
    return (random_bits(seed) >> 32) * limit >> 32;
}

static inline bool one_in(uint64_t *seed, unsigned n)
{
    return random_below(seed, n) == 0;
}

#define RANDOM_OF(seed, array) ((array)[random_below(seed, sizeof(array) / sizeof *(array))])

static inline uint64_t low_bits(unsigned nbits)
{
    return nbits < 64 ? (UINT64_C(1) << nbits) - 1 : UINT64_MAX;
}

#endif
