/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The misses, mispredictions and cycles of a selection. They take a walk of every step. */
#ifndef FILTER_COST_COSTS_H
#define FILTER_COST_COSTS_H

#include "common/pairs.h"
#include "model.h"

/* What is wanted beside the total. */
enum tf_cost_detail {
    TF_COSTS_TOTAL = 0,
    TF_COSTS_FUNCTIONS = 1 << 0,
    TF_COSTS_INSNS = 1 << 1,                                       /* kept apart by process */
    TF_COSTS_CALLS = 1 << 2 | TF_COSTS_FUNCTIONS | TF_COSTS_INSNS, /* by function instead */
};

struct tf_cost_row {
    struct tr_pair key;
    struct tf_counters counters;
};

typedef struct tf_costs {
    const struct tf_cost_model *model;
    struct tf_counters total;
    struct tf_counters *self, *inclusive; /* by function; NULL without TF_COSTS_FUNCTIONS */
    struct tr_pairs insns;       /* struct tf_cost_row, by process or function, and instruction */
    struct tr_pairs sites, arcs; /* use tf_costs_of_call() */
} tf_costs;

/* Borrows the profile's options, and says nothing. NULL on failure. */
tf_costs *tf_costs_new(const tf_profile *profile, enum tf_cost_detail detail, GError **error);
void tf_costs_free(tf_costs *costs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_costs, tf_costs_free)

/* Zeros for a pair that has no row. */
const struct tf_counters *tf_costs_find(const struct tr_pairs *rows, uint32_t a, uint32_t b);
/* As an arc of the call graph, it leaves recursive calls out. Needs TF_COSTS_CALLS. */
const struct tf_counters *tf_costs_of_call(const tf_costs *costs, struct tf_call call,
                                           uint32_t callee);

/* The row of that pair, which is added if need be. That may move the rows. */
static inline struct tf_counters *tf_cost_row(struct tr_pairs *rows, uint32_t a, uint32_t b)
{
    uint32_t number = tr_pairs_number(rows, a, b);
    return &tr_pairs_row(rows, struct tf_cost_row, number)->counters;
}

static inline uint64_t tf_cycles(const tf_costs *costs, const struct tf_counters *counters)
{
    return tf_counters_weigh(counters, &costs->model->weights);
}

#endif
