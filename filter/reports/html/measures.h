/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the page can show a cost in. page/measures.js has the same order. */
#ifndef FILTER_REPORTS_HTML_MEASURES_H
#define FILTER_REPORTS_HTML_MEASURES_H

#include "filter/print/cell.h"

enum tf_measure {
    TF_IN_INSNS,
    TF_IN_KERNEL,
    TF_IN_CYCLES,
    TF_IN_L1M,
    TF_IN_LLM,
    TF_IN_BM,
    TF_MEASURES
};

struct tf_measures {
    uint64_t of[TF_MEASURES];
};

static inline void tf_measures_add(struct tf_measures *sum, const struct tf_measures *part)
{
    for (int i = 0; i < TF_MEASURES; i++)
        sum->of[i] += part->of[i];
}

static inline void tf_measures_subtract(struct tf_measures *sum, const struct tf_measures *part)
{
    for (int i = 0; i < TF_MEASURES; i++)
        sum->of[i] -= part->of[i];
}

/* Its largest share of `total` in any measure, as that share of the instructions. */
uint64_t tf_measures_weight(const struct tf_measures *cost, const struct tf_measures *total);
/* A new array without the zeros at its end, or just the number of instructions. */
json_t *tf_cell_measures(const struct tf_measures *cost);

#endif
