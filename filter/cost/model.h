/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caches and weights that the command line gave, and whether it asked for cycles. */
#ifndef FILTER_COST_MODEL_H
#define FILTER_COST_MODEL_H

#include "cache.h"
#include "counters.h"
#include "filter/profile/report_group.h"

enum tf_cache_level { TF_CACHE_I1, TF_CACHE_D1, TF_CACHE_LL, TF_CACHE_LEVELS };

extern const char *const tf_cache_names[TF_CACHE_LEVELS];

struct tf_cost_model {
    struct tf_cache_config caches[TF_CACHE_LEVELS];
    struct tf_counters weights;
};

const struct tf_cost_model *tf_cost_model(const struct tf_options *options);
/* For the caller to free: options that give its model. Cycles compare only if these are equal. */
char *tf_cost_model_describe(const tf_profile *profile);

/* As --cycles, for an option that implies it. A trace with no data accesses is then refused. */
void tf_cycles_ask(struct tf_options *options);
bool tf_cycles_asked(const struct tf_options *options);
/* For the reports that show misses unasked: the trace has accesses, and no --no-cycles was given.
 */
bool tf_cycles_offered(const tf_profile *profile);

#endif
