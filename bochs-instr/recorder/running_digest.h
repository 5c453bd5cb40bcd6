/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A thread's digest while it runs. Factors are kept between -2^60 and 2^60, so that each product
 * halves what has built up, and no step needs a reduction.
 */
#ifndef BOCHS_INSTR_RECORDER_RUNNING_DIGEST_H
#define BOCHS_INSTR_RECORDER_RUNNING_DIGEST_H

#include "libtrace/include/digest.h"

/* Fills in the factor for each number of instructions, times 8. */
static inline void tb_digest_make_factors(int64_t *factors, size_t nfactors)
{
    uint64_t power = 1;
    for (size_t i = 0; i < nfactors; i++) {
        factors[i] = 8 * (int64_t)(power - (power > TR_DIGEST_MODULUS / 2 ? TR_DIGEST_MODULUS : 0));
        power = tr_digest_reduce(tr_digest_extend(power, TR_DIGEST_BASE, 0));
    }
}

/* `term` is the reduced digest of the instructions that follow. */
static inline int64_t tb_digest_after(int64_t digest, int64_t factor, uint64_t term)
{
    __int128 product = (__int128)digest * factor;
    return (int64_t)(product >> 64) + (int64_t)(((uint64_t)product >> 3) + term);
}

static inline uint64_t tb_digest_value(int64_t digest)
{
    const int64_t modulus = TR_DIGEST_MODULUS;
    return tr_digest_reduce(digest % modulus + modulus);
}

#endif
