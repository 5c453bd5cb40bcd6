/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A branch predictor for each process, as docs/cache.md defines it. */
#ifndef FILTER_COST_PREDICTOR_H
#define FILTER_COST_PREDICTOR_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TF_PREDICTOR_NCOUNTERS (1U << 14)
#define TF_PREDICTOR_NTARGETS (1U << 9)

enum { TF_STRONGLY_NOT_TAKEN, TF_WEAKLY_NOT_TAKEN, TF_WEAKLY_TAKEN, TF_STRONGLY_TAKEN };

struct tf_predictor {
    uint32_t history;
    uint8_t counters[TF_PREDICTOR_NCOUNTERS];
    uint64_t targets[TF_PREDICTOR_NTARGETS];
};

static inline GPtrArray *tf_predictors_new(uint32_t nprocesses)
{
    GPtrArray *predictors = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(predictors, (int)nprocesses);
    return predictors;
}

/* Made on demand, since few of a trace's processes may be selected. */
static inline struct tf_predictor *tf_predictor_of(GPtrArray *predictors, uint32_t process)
{
    struct tf_predictor *predictor = predictors->pdata[process];
    if (!predictor) {
        predictor = predictors->pdata[process] = g_new0(struct tf_predictor, 1);
        memset(predictor->counters, TF_WEAKLY_NOT_TAKEN, sizeof predictor->counters);
    }
    return predictor;
}

/* Of a conditional branch: gshare. */
static inline bool tf_mispredicts_direction(struct tf_predictor *predictor, uint64_t vaddr,
                                            bool taken)
{
    uint8_t *counter = &predictor->counters[(vaddr ^ predictor->history) % TF_PREDICTOR_NCOUNTERS];
    bool predicted = *counter >= TF_WEAKLY_TAKEN;
    *counter += taken ? *counter < TF_STRONGLY_TAKEN : -(*counter > TF_STRONGLY_NOT_TAKEN);
    predictor->history = predictor->history << 1 | taken;
    return predicted != taken;
}

/* Of an indirect jump or call: it is expected to go where it went last. */
static inline bool tf_mispredicts_target(struct tf_predictor *predictor, uint64_t vaddr,
                                         uint64_t target)
{
    uint64_t *last = &predictor->targets[vaddr % TF_PREDICTOR_NTARGETS], predicted = *last;
    *last = target;
    return predicted != target;
}

#endif
