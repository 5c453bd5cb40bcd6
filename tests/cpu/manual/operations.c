/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "operations.h"

#include <glib.h>

#include "tests/cpu/random.h"
#include "tests/cpu/state.h"

enum relation { GREATER, LESS, EQUAL, UNORDERED };
enum { SUPPRESS_INEXACT = 8 }; /* in the immediate of VRNDSCALE and VREDUCE */

static uint64_t rounded(struct lane *lane, struct number x)
{
    return number_round(&lane->env, lane->to, x);
}

static struct number negated_if(bool condition, struct number x)
{
    x.is_negative ^= condition;
    return x;
}

static bool pass_nan(struct environment *env, const struct number *x, unsigned count,
                     struct number *nan)
{
    bool has_nan = false;
    for (unsigned i = count; i-- > 0;) {
        if (x[i].kind == SIGNALING_NAN)
            env->raised |= FLAG_INVALID;
        if (number_is_nan(x[i])) {
            has_nan = true;
            *nan = x[i];
            nan->kind = QUIET_NAN;
        }
    }
    return has_nan;
}

static uint64_t move(struct lane *lane)
{
    return lane->bits[0];
}

static uint64_t convert(struct lane *lane)
{
    return rounded(lane, lane->x[0]);
}

static uint64_t convert_to_integer(struct lane *lane)
{
    bool is_inexact;
    struct number x = number_quantize(lane->x[0], 0, lane->env.rounding, &is_inexact);
    uint64_t largest = low_bits(lane->to->nbits - lane->to->is_signed);
    uint64_t limit = !x.is_negative ? largest : lane->to->is_signed ? largest + 1 : 0;
    if (x.kind > FINITE || x.exponent >= 64 || number_magnitude(x) > limit) {
        lane->env.raised |= FLAG_INVALID;
        return largest + lane->to->is_signed;
    }
    if (is_inexact)
        lane->env.raised |= FLAG_INEXACT;
    return x.is_negative ? -number_magnitude(x) : number_magnitude(x);
}

static bool subtracts(const struct lane *lane)
{
    return lane->traits & (lane->index % 2 ? SUBTRACTS_ODD : SUBTRACTS_EVEN);
}

static uint64_t add(struct lane *lane)
{
    struct number addend = negated_if(subtracts(lane), lane->x[1]);
    return rounded(lane, number_add(&lane->env, lane->x[0], addend));
}

static uint64_t multiply(struct lane *lane)
{
    return rounded(lane, number_multiply(&lane->env, lane->x[0], lane->x[1]));
}

static uint64_t multiply_add(struct lane *lane)
{
    struct number factor = negated_if(lane->traits & NEGATES_PRODUCT, lane->x[0]);
    struct number product = number_multiply(&lane->env, factor, lane->x[1]);
    return rounded(lane, number_add(&lane->env, product, negated_if(subtracts(lane), lane->x[2])));
}

static uint64_t divide(struct lane *lane)
{
    return rounded(lane, number_divide(&lane->env, lane->x[0], lane->x[1]));
}

static uint64_t root(struct lane *lane)
{
    return rounded(lane, number_root(&lane->env, lane->x[0]));
}

/* The manual only bounds the error of the approximations. They ignore MXCSR and raise nothing. */
static uint64_t reciprocal(struct lane *lane)
{
    struct environment env = { TO_NEAREST };
    struct number x = lane->x[0];
    if (!pass_nan(&env, lane->x, 1, &x))
        x = number_divide(&env, number_new(false, 1, 0), x);
    return number_round(&env, lane->to, x);
}

static uint64_t reciprocal_root(struct lane *lane)
{
    struct environment env = { TO_NEAREST };
    bool is_inexact;
    if (!number_is_nan(lane->x[0])) {
        struct number x = number_root(&env, lane->x[0]);
        int last_place = x.exponent - (int)binary64.fraction_nbits;
        lane->x[0] = number_quantize(x, last_place, TO_NEAREST, &is_inexact);
    }
    return reciprocal(lane);
}

static enum relation relate(struct lane *lane, bool is_quiet)
{
    struct number nan;
    if (pass_nan(&lane->env, lane->x, 2, &nan)) {
        lane->env.raised |= is_quiet ? 0 : FLAG_INVALID;
        return UNORDERED;
    }
    int order = number_compare(lane->x[0], lane->x[1]);
    return order > 0 ? GREATER : order < 0 ? LESS : EQUAL;
}

static uint64_t minimum(struct lane *lane)
{
    return number_pack(lane->to, lane->x[relate(lane, false) != LESS]);
}

static uint64_t maximum(struct lane *lane)
{
    return number_pack(lane->to, lane->x[relate(lane, false) != GREATER]);
}

/* Bit 2 of the predicate negates it, bit 3 the answer for NaNs, and bit 4 whether they signal. */
static uint64_t compare(struct lane *lane)
{
    static const uint8_t holds_for[] = { 1 << EQUAL, 1 << LESS, 1 << LESS | 1 << EQUAL,
                                         1 << UNORDERED };
    unsigned predicate = lane->immediate, base = predicate % 4;
    enum relation relation = relate(lane, (base == 0 || base == 3) != (predicate >> 4 & 1));
    unsigned flips = predicate >> 2 ^ (relation == UNORDERED ? predicate >> 3 : 0);
    return (holds_for[base] >> relation ^ flips) & 1;
}

static uint64_t compare_to_eflags(struct lane *lane)
{
    enum { CF = 1, PF = 4, ZF = 0x40 };
    static const uint8_t eflags[] = { [LESS] = CF, [EQUAL] = ZF, [UNORDERED] = ZF | PF | CF };
    return eflags[relate(lane, lane->traits & QUIET)];
}

static uint64_t classify(struct lane *lane)
{
    struct number x = lane->x[0];
    unsigned classes = (x.kind == QUIET_NAN) | (x.kind == ZERO) << (1 + x.is_negative) |
                       (x.kind == INFINITE) << (3 + x.is_negative) | x.is_denormal << 5 |
                       (x.kind == FINITE && x.is_negative) << 6 | (x.kind == SIGNALING_NAN) << 7;
    return (classes & lane->immediate) != 0;
}

static uint64_t get_exponent(struct lane *lane)
{
    struct number x = lane->x[0];
    if (x.kind != FINITE)
        return rounded(lane, (struct number){ .kind = INFINITE, .is_negative = x.kind == ZERO });
    return rounded(lane, number_new(x.exponent < 0, ABS(x.exponent), 0));
}

static uint64_t get_mantissa(struct lane *lane)
{
    enum { CLEAR_SIGN = 4, REFUSE_NEGATIVE = 8 };
    struct number x = lane->x[0];
    if (x.is_negative && x.kind != ZERO && (lane->immediate & REFUSE_NEGATIVE))
        return rounded(lane, number_invalid(&lane->env));
    x.is_negative &= !(lane->immediate & CLEAR_SIGN);
    if (x.kind != FINITE)
        return rounded(lane, number_new(x.is_negative, 1, 0));
    const bool is_halved[] = { false, x.exponent & 1, true,
                               x.significand >> (LEADING_BIT - 1) & 1 };
    x.exponent = -is_halved[lane->immediate % 4];
    return rounded(lane, x);
}

static struct number keep_fraction_bits(const struct lane *lane, bool *is_inexact)
{
    return number_quantize(lane->x[0], -(int)(lane->immediate >> 4), lane->env.rounding,
                           is_inexact);
}

/* Only FP16 is narrow enough for a tiny result. */
static uint64_t round_scaled(struct lane *lane)
{
    bool is_inexact;
    struct number x = keep_fraction_bits(lane, &is_inexact);
    if (is_inexact && !(lane->immediate & SUPPRESS_INEXACT))
        lane->env.raised |= FLAG_INEXACT;
    if (is_inexact && number_is_tiny(lane->to, x))
        lane->env.raised |= FLAG_UNDERFLOW;
    return rounded(lane, x);
}

/* Only the subtraction can be inexact, and it never reports underflow. */
static uint64_t reduce(struct lane *lane)
{
    if (lane->x[0].kind == INFINITE)
        return 0;
    bool is_inexact;
    struct number whole = negated_if(true, keep_fraction_bits(lane, &is_inexact));
    lane->env.unmasked &= ~FLAG_UNDERFLOW;
    uint64_t bits = rounded(lane, number_add(&lane->env, lane->x[0], whole));
    lane->env.raised &= lane->immediate & SUPPRESS_INEXACT ? 0 : FLAG_INEXACT;
    return bits;
}

static uint64_t scale(struct lane *lane)
{
    enum { BEYOND_ANY_FORMAT = 13 }; /* as the exponent of an exponent */
    struct number x = lane->x[0], power = lane->x[1];
    struct number limit = { .kind = power.is_negative ? ZERO : INFINITE };
    if (x.kind == QUIET_NAN && power.kind == INFINITE)
        return rounded(lane, limit);
    if (pass_nan(&lane->env, lane->x, 2, &x))
        return rounded(lane, x);
    if (x.is_denormal)
        lane->env.raised |= FLAG_DENORMAL;
    if (power.kind == INFINITE)
        return rounded(lane, number_multiply(&lane->env, x, limit));
    bool is_inexact;
    power = number_quantize(power, 0, DOWNWARD, &is_inexact);
    power.exponent = MIN(power.exponent, BEYOND_ANY_FORMAT);
    int count = number_magnitude(power);
    x.exponent += power.is_negative ? -count : count;
    return rounded(lane, x);
}

/* One of the four roundings in a complex product. Without an addend it is a plain product. */
static uint16_t complex_step(struct lane *lane, uint16_t a, uint16_t b, const uint16_t *addend,
                             bool negates)
{
    struct operation operation = { NULL, addend ? multiply_add : multiply, addend ? 3 : 2,
                                   PASSES_NAN | REPORTS_DENORMAL };
    struct lane step = { .env = { lane->env.rounding },
                         .from = &binary16,
                         .to = &binary16,
                         .traits = negates ? NEGATES_PRODUCT : 0,
                         .bits = { a, b, addend ? *addend : 0 } };
    uint16_t bits = operation_apply(&operation, &step);
    lane->env.raised |= step.env.raised;
    return bits;
}

static uint64_t multiply_complex(struct lane *lane)
{
    uint16_t sum[2], a[2], b[2];
    memcpy(sum, &lane->bits[0], sizeof sum);
    memcpy(a, &lane->bits[1], sizeof a);
    memcpy(b, &lane->bits[2], sizeof b);
    bool conjugates = lane->traits & CONJUGATES;
    for (unsigned i = 0; i < 2; i++) {
        sum[i] = complex_step(lane, a[i], b[0], lane->traits & ACCUMULATES ? &sum[i] : NULL, false);
        sum[i] = complex_step(lane, a[!i], b[1], &sum[i], i == conjugates);
    }
    return (uint32_t)sum[1] << 16 | sum[0];
}

static uint64_t accumulate(const struct lane *lane, int64_t products)
{
    int64_t sum = (int32_t)lane->bits[0] + products;
    return lane->traits & SATURATES ? CLAMP(sum, INT32_MIN, INT32_MAX) : sum;
}

static uint64_t dot_bytes(struct lane *lane)
{
    int64_t products = 0;
    for (unsigned at = 0; at < 32; at += 8)
        products += (int64_t)(uint8_t)(lane->bits[1] >> at) * (int8_t)(lane->bits[2] >> at);
    return accumulate(lane, products);
}

static uint64_t dot_words(struct lane *lane)
{
    int64_t products = 0;
    for (unsigned at = 0; at < 32; at += 16)
        products += (int64_t)(int16_t)(lane->bits[1] >> at) * (int16_t)(lane->bits[2] >> at);
    return accumulate(lane, products);
}

#define FLOAT "[ps][hsd]"
#define INTEGER "u?(w|dq|qq|si)"
#define FROM(types) "(?<from>" types ")"
#define TO(types) "2(?<to>" types ")"
#define FLOATS FROM(FLOAT)
#define FUSED "(?<order>132|213|231)" FLOATS
#define COMPLEX FROM("c[ps]h")
#define ARITHMETIC (PASSES_NAN | REPORTS_DENORMAL)
#define SUBTRACTS (SUBTRACTS_EVEN | SUBTRACTS_ODD)

const struct operation operations[] = {
    { "vmov" FROM("s[hsd]|w|d"), move, 1, SCALAR },
    { "vadd" FLOATS, add, 2, ARITHMETIC },
    { "vsub" FLOATS, add, 2, ARITHMETIC | SUBTRACTS },
    { "vmul" FLOATS, multiply, 2, ARITHMETIC },
    { "vdiv" FLOATS, divide, 2, ARITHMETIC },
    { "vsqrt" FLOATS, root, 1, ARITHMETIC },
    { "vrcp" FROM("[ps]h"), reciprocal, 1 },
    { "vrsqrt" FROM("[ps]h"), reciprocal_root, 1 },
    { "vfmadd" FUSED, multiply_add, 3, ARITHMETIC },
    { "vfmsub" FUSED, multiply_add, 3, ARITHMETIC | SUBTRACTS },
    { "vfnmadd" FUSED, multiply_add, 3, ARITHMETIC | NEGATES_PRODUCT },
    { "vfnmsub" FUSED, multiply_add, 3, ARITHMETIC | NEGATES_PRODUCT | SUBTRACTS },
    { "vfmaddsub" FUSED, multiply_add, 3, ARITHMETIC | SUBTRACTS_EVEN },
    { "vfmsubadd" FUSED, multiply_add, 3, ARITHMETIC | SUBTRACTS_ODD },
    { "vfmul" COMPLEX, multiply_complex, 3, NEVER_TRAPS },
    { "vfcmul" COMPLEX, multiply_complex, 3, NEVER_TRAPS | CONJUGATES },
    { "vfmadd" COMPLEX, multiply_complex, 3, NEVER_TRAPS | ACCUMULATES },
    { "vfcmadd" COMPLEX, multiply_complex, 3, NEVER_TRAPS | ACCUMULATES | CONJUGATES },
    { "vmin" FLOATS, minimum, 2, REPORTS_DENORMAL },
    { "vmax" FLOATS, maximum, 2, REPORTS_DENORMAL },
    { "vcmp" FLOATS, compare, 2, REPORTS_DENORMAL },
    { "vcomi" FLOATS, compare_to_eflags, 2, REPORTS_DENORMAL | SETS_EFLAGS },
    { "vucomi" FLOATS, compare_to_eflags, 2, REPORTS_DENORMAL | SETS_EFLAGS | QUIET },
    { "vfpclass" FLOATS, classify, 1 },
    { "vgetexp" FLOATS, get_exponent, 1, ARITHMETIC },
    { "vgetmant" FLOATS, get_mantissa, 1, ARITHMETIC },
    { "vrndscale" FLOATS, round_scaled, 1, PASSES_NAN | IMMEDIATE_ROUNDS },
    { "vreduce" FLOATS, reduce, 1, PASSES_NAN | IMMEDIATE_ROUNDS },
    { "vscalef" FLOATS, scale, 2 },
    { "vcvt" FROM("ph") TO("ps"), convert, 1, PASSES_NAN },
    { "vcvt" FROM("ps") TO("ph"), convert, 1, ARITHMETIC | IMMEDIATE_ROUNDS },
    { "vcvt" FROM(FLOAT "|" INTEGER) TO(FLOAT) "x?", convert, 1, ARITHMETIC },
    { "vcvt" FLOATS TO(INTEGER), convert_to_integer, 1 },
    { "vcvtt" FLOATS TO(INTEGER), convert_to_integer, 1, TRUNCATES },
    { "vpdpbus" FROM("d"), dot_bytes, 3 },
    { "vpdpbus" FROM("d") "s", dot_bytes, 3, SATURATES },
    { "vpdpwss" FROM("d"), dot_words, 3 },
    { "vpdpwss" FROM("d") "s", dot_words, 3, SATURATES },
};
const size_t noperations = G_N_ELEMENTS(operations);

uint64_t operation_apply(const struct operation *operation, struct lane *lane)
{
    bool has_nan = false, has_denormal = false;
    for (unsigned i = 0; i < operation->nsources; i++) {
        lane->x[i] = number_unpack(&lane->env, lane->from, lane->bits[i]);
        has_nan |= number_is_nan(lane->x[i]);
        has_denormal |= lane->x[i].is_denormal;
    }
    struct number nan;
    if ((operation->traits & PASSES_NAN) &&
        pass_nan(&lane->env, lane->x, operation->nsources, &nan))
        return number_pack(lane->to, nan);
    uint64_t bits = operation->compute(lane);
    if ((operation->traits & REPORTS_DENORMAL) && has_denormal && !has_nan &&
        !(lane->env.raised & (FLAG_INVALID | FLAG_ZERO_DIVIDE)))
        lane->env.raised |= FLAG_DENORMAL;
    return bits;
}
