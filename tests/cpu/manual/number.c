/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "number.h"

#include <glib.h>

#include "tests/cpu/random.h"
#include "tests/cpu/state.h"

#define BIT(n) ((uint128)1 << (n))
/* No operand has bits below these, so a product or a quotient has room. */
#define OPERAND_NBITS 53
#define SPARE_NBITS (LEADING_BIT + 1 - OPERAND_NBITS)

const struct format binary16 = { 16, 10 }, binary32 = { 32, 23 }, binary64 = { 64, 52 };

static int bias_of(const struct format *format)
{
    return low_bits(format->nbits - format->fraction_nbits - 2);
}

static uint128 shift_sticky(uint128 bits, unsigned count)
{
    return count > 127 ? bits != 0 : bits >> count | (bits % BIT(count) != 0);
}

static struct number special(enum kind kind, bool is_negative)
{
    return (struct number){ .kind = kind, .is_negative = is_negative };
}

struct number number_new(bool is_negative, uint128 magnitude, int exponent)
{
    if (!magnitude)
        return special(ZERO, is_negative);
    int top =
        magnitude >> 64 ? 127 - __builtin_clzll(magnitude >> 64) : 63 - __builtin_clzll(magnitude);
    magnitude = top > LEADING_BIT ? shift_sticky(magnitude, top - LEADING_BIT)
                                  : magnitude << (LEADING_BIT - top);
    return (struct number){ magnitude, exponent + top, FINITE, is_negative };
}

/* DAZ and FTZ never apply to FP16. */
struct number number_unpack(const struct environment *env, const struct format *format,
                            uint64_t bits)
{
    bool sign = bits >> (format->nbits - 1) & 1;
    int nbits = format->fraction_nbits;
    if (!nbits) {
        sign &= format->is_signed;
        return number_new(sign, (sign ? -bits : bits) & low_bits(format->nbits), 0);
    }
    int bias = bias_of(format), biased = (bits & low_bits(format->nbits - 1)) >> nbits;
    uint128 fraction = bits & low_bits(nbits);
    if (biased > 2 * bias) {
        enum kind nan = fraction >> (nbits - 1) ? QUIET_NAN : SIGNALING_NAN;
        return (struct number){ fraction << (LEADING_BIT - nbits), 0, fraction ? nan : INFINITE,
                                sign };
    }
    if (biased)
        return number_new(sign, BIT(nbits) | fraction, biased - bias - nbits);
    if (env->denormals_are_zeros && format != &binary16)
        fraction = 0;
    struct number x = number_new(sign, fraction, 1 - bias - nbits);
    x.is_denormal = fraction != 0;
    return x;
}

bool number_is_tiny(const struct format *format, struct number x)
{
    return x.kind == FINITE && x.exponent < 1 - bias_of(format);
}

uint64_t number_pack(const struct format *format, struct number x)
{
    int nbits = format->fraction_nbits, bias = bias_of(format);
    uint64_t fraction = x.significand >> (LEADING_BIT - nbits);
    uint64_t biased = x.kind == FINITE ? x.exponent + bias : x.kind == ZERO ? 0 : 2 * bias + 1;
    if (number_is_tiny(format, x)) {
        fraction >>= 1 - bias - x.exponent;
        biased = 0;
    }
    if (x.kind == QUIET_NAN)
        fraction |= BIT(nbits - 1);
    return (uint64_t)x.is_negative << (format->nbits - 1) | biased << nbits |
           (fraction & low_bits(nbits));
}

static bool rounds_outward(enum rounding rounding, struct number x)
{
    return rounding == (x.is_negative ? DOWNWARD : UPWARD);
}

struct number number_quantize(struct number x, int exponent, enum rounding rounding,
                              bool *is_inexact)
{
    int ndropped = LEADING_BIT - x.exponent + exponent;
    *is_inexact = false;
    if (x.kind != FINITE || ndropped < 2)
        return x;
    uint128 quarters = shift_sticky(x.significand, ndropped - 2), kept = quarters / 4;
    unsigned rest = quarters % 4;
    *is_inexact = rest;
    kept += rounding == TO_NEAREST ? rest + kept % 2 > 2 : rest && rounds_outward(rounding, x);
    return number_new(x.is_negative, kept, exponent);
}

static uint64_t overflow(struct environment *env, const struct format *format, struct number x)
{
    env->raised |= FLAG_OVERFLOW | (env->unmasked & FLAG_OVERFLOW ? 0 : FLAG_INEXACT);
    uint64_t infinity = number_pack(format, special(INFINITE, x.is_negative));
    return env->rounding == TO_NEAREST || rounds_outward(env->rounding, x) ? infinity
                                                                           : infinity - 1;
}

static uint64_t underflow(struct environment *env, const struct format *format, struct number x)
{
    bool is_inexact = true;
    int least_exponent = 1 - bias_of(format) - (int)format->fraction_nbits;
    x = env->flush_to_zero && format != &binary16
            ? special(ZERO, x.is_negative)
            : number_quantize(x, least_exponent, env->rounding, &is_inexact);
    if (env->unmasked & FLAG_UNDERFLOW)
        env->raised |= FLAG_UNDERFLOW;
    else if (is_inexact)
        env->raised |= FLAG_UNDERFLOW | FLAG_INEXACT;
    return number_pack(format, x);
}

/* Overflow and underflow are judged after rounding as if the exponent had no bounds. */
uint64_t number_round(struct environment *env, const struct format *format, struct number x)
{
    bool is_inexact;
    struct number unbounded =
        number_quantize(x, x.exponent - (int)format->fraction_nbits, env->rounding, &is_inexact);
    if (is_inexact)
        env->raised |= FLAG_INEXACT;
    if (x.kind == FINITE && unbounded.exponent > bias_of(format))
        return overflow(env, format, x);
    if (number_is_tiny(format, unbounded))
        return underflow(env, format, x);
    return number_pack(format, unbounded);
}

uint128 number_magnitude(struct number x)
{
    return x.significand >> (LEADING_BIT - x.exponent);
}

struct number number_invalid(struct environment *env)
{
    env->raised |= FLAG_INVALID;
    return special(QUIET_NAN, true);
}

static int compare_magnitudes(struct number a, struct number b)
{
    if (a.kind != b.kind)
        return a.kind > b.kind ? 1 : -1;
    if (a.exponent != b.exponent)
        return a.exponent > b.exponent ? 1 : -1;
    return (a.significand > b.significand) - (a.significand < b.significand);
}

int number_compare(struct number a, struct number b)
{
    if (a.kind == ZERO && b.kind == ZERO)
        return 0;
    int order = a.is_negative == b.is_negative ? compare_magnitudes(a, b) : 1;
    return a.is_negative ? -order : order;
}

struct number number_add(struct environment *env, struct number a, struct number b)
{
    int order = compare_magnitudes(a, b);
    bool subtracts = a.is_negative != b.is_negative;
    if (order == 0 && subtracts)
        return a.kind == INFINITE ? number_invalid(env) : special(ZERO, env->rounding == DOWNWARD);
    struct number large = order < 0 ? b : a, small = order < 0 ? a : b;
    if (large.kind != FINITE || small.kind == ZERO)
        return large;
    uint128 aligned = shift_sticky(small.significand, large.exponent - small.exponent);
    return number_new(large.is_negative, large.significand + (subtracts ? -aligned : aligned),
                      large.exponent - LEADING_BIT);
}

struct number number_multiply(struct environment *env, struct number a, struct number b)
{
    bool is_negative = a.is_negative != b.is_negative;
    if (a.kind == INFINITE || b.kind == INFINITE)
        return a.kind == ZERO || b.kind == ZERO ? number_invalid(env)
                                                : special(INFINITE, is_negative);
    return number_new(is_negative, (a.significand >> SPARE_NBITS) * (b.significand >> SPARE_NBITS),
                      a.exponent + b.exponent - 2 * (OPERAND_NBITS - 1));
}

struct number number_divide(struct environment *env, struct number a, struct number b)
{
    bool is_negative = a.is_negative != b.is_negative;
    if (a.kind == b.kind && a.kind != FINITE)
        return number_invalid(env);
    if (a.kind == FINITE && b.kind == ZERO)
        env->raised |= FLAG_ZERO_DIVIDE;
    if (a.kind != b.kind)
        return special(a.kind > b.kind ? INFINITE : ZERO, is_negative);
    uint128 divisor = b.significand >> SPARE_NBITS;
    return number_new(is_negative, a.significand / divisor | (a.significand % divisor != 0),
                      a.exponent - b.exponent - SPARE_NBITS);
}

struct number number_root(struct environment *env, struct number x)
{
    if (x.kind != ZERO && x.is_negative)
        return number_invalid(env);
    if (x.kind != FINITE)
        return x;
    int exponent = x.exponent - LEADING_BIT, odd = exponent & 1;
    uint128 square = x.significand << odd, root = 0;
    for (uint128 bit = BIT(63); bit; bit >>= 1)
        if ((root | bit) * (root | bit) <= square)
            root |= bit;
    return number_new(false, root | (root * root != square), (exponent - odd) / 2);
}
