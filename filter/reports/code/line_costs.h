/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Misses and cycles, added up by source line or by instruction of a code map. */
#ifndef FILTER_REPORTS_CODE_LINE_COSTS_H
#define FILTER_REPORTS_CODE_LINE_COSTS_H

#include "filter/cost/shown.h"
#include "filter/source/code_map.h"

/* Both borrow `costs`, which needs TF_COSTS_INSNS, or is NULL and gives zeros. */
struct tf_code_costs {
    const tf_costs *costs;
    struct tr_pairs rows;
};

struct tf_code_costs tf_costs_by_line(const tf_profile *profile, const tf_costs *costs,
                                      tf_sources *sources);
struct tf_code_costs tf_costs_by_merged(const tf_code_map *map, const tf_costs *costs);
void tf_code_costs_clear(struct tf_code_costs *sums);

/* Code with no line goes by the name of its `module`, which is interned or NULL. */
const struct tf_counters *tf_line_counters(const struct tf_code_costs *sums, struct tf_line line,
                                           const char *module);
const struct tf_counters *tf_merged_counters(const struct tf_code_costs *sums,
                                             const tf_code_map *map,
                                             const struct tf_merged_insn *merged);

#endif
