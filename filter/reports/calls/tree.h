/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cost of each distinct call stack, as a flame graph shows it. */
#ifndef FILTER_REPORTS_CALLS_TREE_H
#define FILTER_REPORTS_CALLS_TREE_H

#include "common/pairs.h"
#include "filter/profile/profile.h"

/*
 * Deeper than this, a function that is on the stack already shows only while it is the top.
 * So deep recursion adds nothing, and no function's self or inclusive cost changes.
 */
#define TF_TREE_EXACT_DEPTH 256

struct tf_node {
    struct tr_pair key;
    uint32_t parent; /* an earlier node, or TR_NONE */
    uint32_t function;
    uint32_t site; /* the call site; TR_NONE for a recursive call, or without `by_insn` */
    uint32_t depth;
    bool is_repeat; /* past the exact depth, and so no parent of another function */
    uint64_t self;
};

typedef struct tf_tree {
    struct tr_pairs nodes; /* struct tf_node. Some have no cost, in or below them. */
    uint64_t total;
    struct tr_pairs sites;            /* by function and call site */
    struct tf_insn_costs *insn_costs; /* keyed by node; NULL without `by_insn` */
} tf_tree;

/* Walks the selection. With `by_insn`, different call sites stay apart. NULL on failure. */
tf_tree *tf_tree_new(const tf_profile *profile, bool by_insn, GError **error);
/* An empty one, which a walk of the caller's own fills through `observer`. */
tf_tree *tf_tree_start(const tf_profile *profile, bool by_insn, struct tf_observer *observer);
void tf_tree_free(tf_tree *tree);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_tree, tf_tree_free)

static inline const struct tf_node *tf_node_at(const tf_tree *tree, uint32_t number)
{
    return tr_pairs_row(&tree->nodes, struct tf_node, number);
}

#endif
