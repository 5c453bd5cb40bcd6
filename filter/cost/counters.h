/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a simulation counts, under Cachegrind's names, and the cycles that it is taken to cost. */
#ifndef FILTER_COST_COUNTERS_H
#define FILTER_COST_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

enum tf_counter {
    /* Each kind of reference, then its misses in the first level and in the last. */
    TF_IR,
    TF_I1MR,
    TF_ILMR,
    TF_DR,
    TF_D1MR,
    TF_DLMR,
    TF_DW,
    TF_D1MW,
    TF_DLMW,
    /* Conditional and indirect branches, each with its mispredictions. */
    TF_BC,
    TF_BCM,
    TF_BI,
    TF_BIM,
    TF_NAMED_COUNTERS,
    /* What could not be simulated. TF_IR leaves these instructions out. */
    TF_UNLOGGED_INSNS = TF_NAMED_COUNTERS,
    TF_UNLOGGED_ITERATIONS,
    TF_COUNTERS
};

struct tf_counters {
    uint64_t of[TF_COUNTERS];
};

/* KCachegrind's sums: misses in the first level and in the last, and mispredictions. */
enum tf_counter_sum { TF_L1M, TF_LLM, TF_BM, TF_COUNTER_SUMS };

extern const char *const tf_counter_names[TF_NAMED_COUNTERS];

uint64_t tf_counters_sum(const struct tf_counters *counters, enum tf_counter_sum sum);

/* Weights are counters too: the cycles that one of each costs. */
struct tf_counters tf_default_weights(void);
/* Changes those that "NAME=N,..." names. Returns what is wrong, for the caller to free, or NULL. */
char *tf_weights_parse(const char *text, struct tf_counters *weights);
/* For the caller to free: "Ir=1,I1mr=10,...", without those that are 0. */
char *tf_weights_describe(const struct tf_counters *weights);

static inline uint64_t tf_counters_weigh(const struct tf_counters *counters,
                                         const struct tf_counters *weights)
{
    uint64_t cycles = counters->of[TF_UNLOGGED_INSNS] * weights->of[TF_IR];
    for (int i = 0; i < TF_NAMED_COUNTERS; i++)
        cycles += counters->of[i] * weights->of[i];
    return cycles;
}

/* Iterations count, since one unlogged instruction of memcpy may move megabytes. */
static inline uint64_t tf_unsimulated(const struct tf_counters *counters)
{
    return counters->of[TF_UNLOGGED_INSNS] + counters->of[TF_UNLOGGED_ITERATIONS];
}

static inline void tf_counters_add(struct tf_counters *restrict sum,
                                   const struct tf_counters *restrict part)
{
    for (int i = 0; i < TF_COUNTERS; i++)
        sum->of[i] += part->of[i];
}

#endif
