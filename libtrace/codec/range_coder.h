/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A carryless binary range coder. Each function serves both directions: it takes the value to
 * encode, which decoding ignores, and returns the value that was coded.
 */
#ifndef LIBTRACE_CODEC_RANGE_CODER_H
#define LIBTRACE_CODEC_RANGE_CODER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TR_ALWAYS_INLINE static inline __attribute__((always_inline))
#define TR_PROBABILITY_EVEN 32768
#define TR_PROBABILITY_MAX 65535
#define TR_PROBABILITY_MAX_AGE 63

struct tr_range_coder {
    uint32_t low, high;
    uint32_t code;  /* decoding: the next four bytes */
    size_t nread;   /* decoding: passes the length of `bytes` when they run out */
    GString *bytes; /* written or read */
};

TR_ALWAYS_INLINE void tr_range_read_byte(struct tr_range_coder *r)
{
    uint8_t byte = r->nread < r->bytes->len ? (uint8_t)r->bytes->str[r->nread] : 0;
    r->code = r->code << 8 | byte;
    r->nread++;
}

/* The highest value that stands for a true bit, whose `probability` is in 65536ths. */
TR_ALWAYS_INLINE uint32_t tr_range_split(const struct tr_range_coder *r, uint32_t probability)
{
    return r->low + (uint32_t)((uint64_t)(r->high - r->low) * probability >> 16);
}

TR_ALWAYS_INLINE bool tr_range_has_settled_byte(uint32_t low, uint32_t high)
{
    return (low ^ high) < 1U << 24;
}

TR_ALWAYS_INLINE bool tr_range_code(struct tr_range_coder *r, bool decoding, uint32_t probability,
                                    bool bit)
{
    uint32_t split = tr_range_split(r, probability);
    if (decoding)
        bit = r->code <= split;
    if (bit)
        r->high = split;
    else
        r->low = split + 1;
    while (tr_range_has_settled_byte(r->low, r->high)) {
        if (decoding)
            tr_range_read_byte(r);
        else
            g_string_append_c(r->bytes, (char)(r->low >> 24));
        r->low <<= 8;
        r->high = r->high << 8 | 0xff;
    }
    return bit;
}

/* A young probability moves fast. Rounding up lets an old one reach 1 or TR_PROBABILITY_MAX. */
TR_ALWAYS_INLINE void tr_probability_learn(uint16_t *probability, uint8_t *age, bool bit)
{
    if (G_LIKELY(bit && *probability == TR_PROBABILITY_MAX))
        return;
    unsigned shift = 32 - __builtin_clz(*age + 1U), round_up = (1U << shift) - 1;
    if (bit)
        *probability += (TR_PROBABILITY_MAX - *probability + round_up) >> shift;
    else
        *probability -= (*probability - 1U + round_up) >> shift;
    *age += *age < TR_PROBABILITY_MAX_AGE;
}

#endif
