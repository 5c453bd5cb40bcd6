/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "measures.h"

#include <math.h>

uint64_t tf_measures_weight(const struct tf_measures *cost, const struct tf_measures *total)
{
    uint64_t most = cost->of[TF_IN_INSNS];
    double ninsns = (double)MAX(total->of[TF_IN_INSNS], 1);
    for (int i = TF_IN_INSNS + 1; i < TF_MEASURES; i++) {
        double share = (double)cost->of[i] / (double)MAX(total->of[i], 1);
        most = MAX(most, (uint64_t)ceil(share * ninsns));
    }
    return most;
}

json_t *tf_cell_measures(const struct tf_measures *cost)
{
    int length = TF_MEASURES;
    while (length > 1 && !cost->of[length - 1])
        length--;
    if (length == 1)
        return tf_cell_count(cost->of[TF_IN_INSNS]);
    json_t *cell = json_array();
    for (int i = 0; i < length; i++)
        json_array_append_new(cell, tf_cell_count(cost->of[i]));
    return cell;
}
