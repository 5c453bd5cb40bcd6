/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Binary floating point of any format, computed exactly and rounded as a step of its own. */
#ifndef CPU_NUMBER_H
#define CPU_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 uint128;

struct format {
    unsigned nbits;
    unsigned fraction_nbits; /* 0 for an integer */
    bool is_signed;          /* of an integer */
};

extern const struct format binary16, binary32, binary64;

enum rounding { TO_NEAREST, DOWNWARD, UPWARD, TOWARD_ZERO };

/* MXCSR, as an instruction's own controls have changed it. */
struct environment {
    enum rounding rounding;
    bool denormals_are_zeros, flush_to_zero;
    unsigned unmasked, raised;
};

enum kind { ZERO, FINITE, INFINITE, QUIET_NAN, SIGNALING_NAN };
enum { LEADING_BIT = 125 };

/* A finite number is 1.fraction * 2^exponent, with the 1 at LEADING_BIT. Its lowest bit stands for
 * whatever did not fit. A NaN keeps its fraction in the same place. */
struct number {
    uint128 significand;
    int exponent;
    enum kind kind;
    bool is_negative;
    bool is_denormal; /* as an operand */
};

static inline bool number_is_nan(struct number x)
{
    return x.kind >= QUIET_NAN;
}

/* magnitude * 2^exponent */
struct number number_new(bool is_negative, uint128 magnitude, int exponent);
struct number number_unpack(const struct environment *env, const struct format *format,
                            uint64_t bits);
/* `x` must fit the format. */
uint64_t number_pack(const struct format *format, struct number x);
/* Packs any result, and raises overflow, underflow and inexact. */
uint64_t number_round(struct environment *env, const struct format *format, struct number x);
bool number_is_tiny(const struct format *format, struct number x);
/* Rounds to a multiple of 2^exponent. */
struct number number_quantize(struct number x, int exponent, enum rounding rounding,
                              bool *is_inexact);
/* Of a whole number below 2^LEADING_BIT. */
uint128 number_magnitude(struct number x);
/* Raises invalid, and gives the NaN that the manual calls indefinite. */
struct number number_invalid(struct environment *env);

/* These take no NaN, but number_add() passes on one in `a`. */
int number_compare(struct number a, struct number b);
struct number number_add(struct environment *env, struct number a, struct number b);
struct number number_multiply(struct environment *env, struct number a, struct number b);
struct number number_divide(struct environment *env, struct number a, struct number b);
struct number number_root(struct environment *env, struct number x);

#endif
