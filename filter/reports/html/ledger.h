/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The measures beside instructions, for each function, call, stack and instruction. */
#ifndef FILTER_REPORTS_HTML_LEDGER_H
#define FILTER_REPORTS_HTML_LEDGER_H

#include "call_sites.h"
#include "filter/reports/calls/tree.h"

/* In the tree, the `function` of a node that is no function: one of these plus its number. */
struct tf_other_nodes {
    uint32_t first_thread; /* 0 when one thread ran, which then has no node */
    uint32_t first_cause;  /* of the kernel's work; it is above every thread's */
};

typedef struct tf_ledger {
    bool has_kernel, has_cycles;
    char *caveat; /* why the cycles are too low, or NULL */
    struct tf_measures total;
    struct tf_measures *self, *inclusive; /* by function */
    GArray *of_nodes;                     /* struct tf_measures: a node's own, by its number */
    struct tr_pairs insns;                /* by function and index in the code map */
    struct tr_pairs causes;               /* by row of `insns` and cause */
    const tf_profile *profile;
} tf_ledger;

/*
 * Walks the selection if it has such measures, and adds them to the calls too. The tree gains the
 * nodes that only they need. Instructions are left 0. NULL on failure.
 */
tf_ledger *tf_ledger_new(const tf_code_map *map, tf_call_sites *calls, tf_tree *tree,
                         struct tf_other_nodes others, GError **error);
void tf_ledger_free(tf_ledger *ledger);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_ledger, tf_ledger_free)

/* `index` is in the code map. */
struct tf_measures tf_ledger_of_insn(const tf_ledger *ledger, uint32_t function, uint32_t index);
/* By index in the code map, for the caller to free: the sums over all functions. */
struct tf_measures *tf_ledger_by_insn(const tf_ledger *ledger, const tf_code_map *map);
/* A new array of [name, calls, instructions] for the kernel's work after it, or NULL. */
json_t *tf_ledger_causes(const tf_ledger *ledger, uint32_t function, uint32_t index);

#endif
