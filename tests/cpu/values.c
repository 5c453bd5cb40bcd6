/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "values.h"

#include <string.h>

#include "random.h"

static const struct {
    unsigned nbytes, exponent_nbits, fraction_nbits;
} types[VALUE_TYPE_COUNT] = {
    [INT8] = { 1 },           [INT16] = { 2 },           [INT32] = { 4 },
    [INT64] = { 8 },          [BFLOAT16] = { 2, 8, 7 },  [FLOAT16] = { 2, 5, 10 },
    [FLOAT32] = { 4, 8, 23 }, [FLOAT64] = { 8, 11, 52 }, [FLOAT80] = { 16, 15, 63 },
    [BCD] = { 16 },           [SELECTOR] = { 2 },        [MASK] = { 8 },
};

static uint8_t vectors[VALUE_TYPE_COUNT][STYLE_COUNT][VECTORS_PER_STYLE][VECTOR_NBYTES];

uint64_t random_integer(uint64_t *seed, unsigned nbits)
{
    static const uint8_t widths[] = { 0, 3, 4, 5, 6, 7, 8, 15, 16, 31, 32, 63 };
    int64_t nudge = (int64_t)random_below(seed, 3) - 1;
    switch (random_below(seed, 8)) {
    case 0:
        return nudge;
    case 1:
        return (UINT64_C(1) << (nbits - 1)) + nudge;
    case 2:
        return (UINT64_C(1) << RANDOM_OF(seed, widths) % nbits) + nudge;
    case 3:
        return -(UINT64_C(1) << random_below(seed, nbits)) + nudge;
    case 4:
        return (UINT64_C(1) << random_below(seed, nbits)) + nudge;
    case 5:
        return (UINT64_C(8) << random_below(seed, 4)) + nudge;
    case 6:
        return random_below(seed, 70);
    default:
        return random_bits(seed);
    }
}

/* Zeros, ties and runs of ones, which rounding carries through. */
static uint64_t edge_fraction(uint64_t *seed, unsigned nbits)
{
    uint64_t bits = random_bits(seed);
    unsigned cut = random_below(seed, nbits);
    uint64_t half = UINT64_C(1) << cut;
    const uint64_t choices[] = { 0,
                                 0,
                                 0,
                                 1,
                                 UINT64_MAX,
                                 UINT64_C(1) << (nbits - 1),
                                 half,
                                 UINT64_MAX << cut,
                                 bits << cut | half,
                                 bits | (half - 1),
                                 bits,
                                 bits };
    return RANDOM_OF(seed, choices) & low_bits(nbits);
}

static unsigned edge_exponent(uint64_t *seed, unsigned nbits)
{
    /* Where integers and the narrower formats end. */
    static const int limits[] = { -1075, -1023, -150, -127, -25, -15, -1, 0,  0,  0,   3,   7,
                                  10,    15,    15,   23,   31,  31,  52, 63, 63, 127, 1023 };
    int top = low_bits(nbits), bias = top / 2;
    int nudge = (int)random_below(seed, 3) - 1;
    int near_limit = bias + RANDOM_OF(seed, limits) + nudge;
    int any = random_below(seed, top);
    if (near_limit < 0 || near_limit > top)
        near_limit = any;
    const int choices[] = { 0,
                            0,
                            top,
                            top,
                            2 + nudge,
                            top - 2 + nudge,
                            bias / 2 + nudge,
                            bias + bias / 2 + nudge,
                            any,
                            near_limit,
                            near_limit,
                            near_limit,
                            near_limit,
                            bias + nudge };
    return RANDOM_OF(seed, choices);
}

static void put_float(uint64_t *seed, enum value_type type, bool is_calm, uint8_t *to)
{
    unsigned exponent_nbits = types[type].exponent_nbits, nbits = types[type].fraction_nbits;
    uint64_t exponent = is_calm ? low_bits(exponent_nbits - 1) - 2 + random_below(seed, 8)
                                : edge_exponent(seed, exponent_nbits);
    uint64_t fraction = is_calm ? random_bits(seed) & low_bits(nbits) : edge_fraction(seed, nbits);
    if (is_calm && one_in(seed, 2))
        fraction &= ~low_bits(nbits - 3);
    uint64_t head = (uint64_t)one_in(seed, 2) << exponent_nbits | exponent;
    uint64_t words[2] = { head << nbits | fraction };
    if (type == FLOAT80) {
        /* A wrong integer bit makes the x87's pseudo-denormals and unsupported formats. */
        uint64_t integer_bit = (exponent != 0) ^ (!is_calm && one_in(seed, 12));
        words[0] = integer_bit << 63 | fraction;
        words[1] = head;
    }
    memcpy(to, words, types[type].nbytes);
}

static void put_bcd(uint64_t *seed, uint8_t *to)
{
    for (unsigned digit = random_below(seed, 19); digit-- > 0;)
        to[digit / 2] |= random_below(seed, 10) << digit % 2 * 4;
    to[9] = one_in(seed, 2) ? 0x80 : 0;
}

static uint64_t random_mask(uint64_t *seed)
{
    uint64_t bits = random_bits(seed), sparse = bits & random_bits(seed);
    unsigned cut = random_below(seed, 65);
    cut >>= random_below(seed, 5);
    const uint64_t choices[] = { 0,
                                 UINT64_MAX,
                                 UINT64_MAX,
                                 low_bits(cut),
                                 low_bits(cut),
                                 ~low_bits(cut),
                                 low_bits(cut) + 1,
                                 sparse,
                                 bits,
                                 bits,
                                 bits,
                                 bits };
    return RANDOM_OF(seed, choices);
}

static void put_element(uint64_t *seed, enum value_type type, bool is_calm, uint8_t *to)
{
    /* Linux's three for user mode, the kernel's, and some that name nothing. */
    static const uint16_t selectors[] = { 0x23, 0x23, 0x2b, 0x2b, 0x33, 0x33,  0x28,
                                          0x10, 0x18, 0,    3,    7,    0x1003 };
    if (types[type].exponent_nbits) {
        put_float(seed, type, is_calm, to);
    } else if (type == BCD) {
        put_bcd(seed, to);
    } else {
        uint64_t value = type == SELECTOR ? RANDOM_OF(seed, selectors)
                         : type == MASK   ? random_mask(seed)
                         : is_calm        ? random_bits(seed)
                                          : random_integer(seed, 8 * types[type].nbytes);
        memcpy(to, &value, types[type].nbytes);
    }
}

static void fill_vector(uint64_t *seed, enum value_type type, enum style style, uint8_t *vector)
{
    for (unsigned at = 0; at < VECTOR_NBYTES; at += types[type].nbytes)
        if (at && (style == ONE_EDGE || style == ONE_CALM))
            memcpy(vector + at, vector, types[type].nbytes);
        else
            put_element(seed, type, style >= CALM, vector + at);
}

void values_prepare(void)
{
    uint64_t seed = 0;
    for (enum value_type type = 0; type < VALUE_TYPE_COUNT; type++)
        for (enum style style = 0; style < STYLE_COUNT; style++)
            for (unsigned i = 0; i < VECTORS_PER_STYLE; i++)
                fill_vector(&seed, type, style, vectors[type][style][i]);
}

const uint8_t *values_vector(enum value_type type, enum style style, unsigned number)
{
    return vectors[type][style][number];
}
