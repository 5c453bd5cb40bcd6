/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Misses and cycles as reports show them: when, in which columns, and with what warning. */
#ifndef FILTER_COST_SHOWN_H
#define FILTER_COST_SHOWN_H

#include "costs.h"
#include "filter/print/table.h"

/*
 * As tf_costs_new(), and says what the user must know. It leaves `costs` NULL unless
 * tf_cycles_offered(), and the functions below then do nothing. False on failure.
 */
bool tf_costs_for_report(const tf_profile *profile, enum tf_cost_detail detail, tf_costs **costs,
                         GError **error);

/* As tf_table_begin(), with further columns: cycles, L1m, LLm and Bm, and details of each. */
struct tf_table *tf_cost_table_begin(const struct tf_output *output,
                                     const struct tf_column *columns, const tf_costs *costs);
/* Fills those, after a row's own cells. Of unlogged code, only the cycles are known. */
void tf_table_add_counters(struct tf_table *table, const tf_costs *costs,
                           const struct tf_counters *counters);
/* The same for a row that has no code. Takes `cell`. */
void tf_table_fill_counters(struct tf_table *table, const tf_costs *costs, json_t *cell);

/* For the caller to free: a warning that unlogged code makes the cycles too low, or NULL. */
char *tf_cycles_caveat(const tf_profile *profile, const tf_costs *costs);
/* Whether so much, as tf_unsimulated() counts, matters among so many instructions. */
bool tf_is_much_unsimulated(uint64_t nunsimulated, uint64_t ninsns);
/* How to have all code logged, as a clause. */
const char *tf_unlogged_advice(const tf_profile *profile);

/* Adds "cycles" and "cycle_model", which are null unless tf_cycles_asked(), and any warning. */
bool tf_summary_add_cycles(json_t *summary, const tf_profile *profile, GError **error);

#endif
