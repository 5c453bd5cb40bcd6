/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cost of each distinct call stack, as a flame graph shows it. */
#ifndef FILTER_REPORTS_CALLS_TREE_H
#define FILTER_REPORTS_CALLS_TREE_H

#include "common/pairs.h"
#include "filter/source/sources.h"

/*
 * Deeper than this, a function that is on the stack already shows only while it is the top.
 * So deep recursion adds nothing, and no function's self or inclusive cost changes.
 */
#define TF_TREE_EXACT_DEPTH 256

/* The function of a node that stands for pruned callers. Its children have their own costs. */
#define TF_PRUNED TR_NONE
#define TF_PRUNED_NAME "(pruned)"

struct tf_node {
    struct tr_pair key;
    uint32_t parent; /* an earlier node, or TR_NONE */
    uint32_t function;
    uint32_t site; /* the call site; TR_NONE for a recursive call, or one with no line */
    uint32_t depth : 31;
    bool is_repeat : 1; /* past the exact depth, and so no parent of another function */
    uint64_t self;
    uint64_t lost;       /* the most that its stack can have cost before the node was made */
    uint64_t child_lost; /* the same, for a child that is made now */
};

typedef struct tf_tree {
    struct tr_pairs nodes; /* struct tf_node */
    uint64_t total;
    const struct tr_tables *tables;
    tf_sources *sources;
    struct tr_pairs sites;            /* by function and call site */
    struct tf_insn_costs *insn_costs; /* keyed by node; NULL without `sources` */
    uint64_t max_size;                /* as tf_tree_size() counts */
    uint64_t max_lost;  /* pruning took no more than this from any stack's inclusive cost */
    uint64_t root_lost; /* as `child_lost`, for a node with no parent */
    uint64_t first_tag; /* a frame's tag is this plus its node; a lower one names no node */
    uint32_t root;      /* see tf_tree_set_root(); 0 for none */
} tf_tree;

/*
 * Walks the selection, and warns if it pruned. With `sources`, which it borrows, call sites and
 * instructions stay apart in modules that have lines. NULL on failure.
 */
tf_tree *tf_tree_new(const tf_profile *profile, tf_sources *sources, GError **error);
/* An empty one, which a walk of the caller's own fills through `observer`. */
tf_tree *tf_tree_start(const tf_profile *profile, tf_sources *sources,
                       struct tf_observer *observer);
void tf_tree_free(tf_tree *tree);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_tree, tf_tree_free)

/* The number of that node, which is added if need be. That may move the nodes. */
uint32_t tf_tree_child(tf_tree *tree, uint32_t parent, uint32_t function, uint32_t site);
/* The same for a frame whose caller has the node `parent`. */
uint32_t tf_tree_node_of_frame(tf_tree *tree, uint32_t parent, const struct tf_frame *frame);
/* Puts the stack's next costs under a node whose `function` is `root`, which no function is. */
void tf_tree_set_root(tf_tree *tree, const struct tf_call_stack *stack, uint32_t root);
/* Its nodes, and the rows of its `insn_costs`: what its memory grows with. */
uint64_t tf_tree_size(const tf_tree *tree);
/* Each node's cost with that of all below it, for the caller to free. */
uint64_t *tf_tree_inclusive(const tf_tree *tree);

static inline struct tf_node *tf_node_at(const tf_tree *tree, uint32_t number)
{
    return tr_pairs_row(&tree->nodes, struct tf_node, number);
}

/* `parent` may be TR_NONE. */
static inline uint64_t *tf_child_lost(tf_tree *tree, uint32_t parent)
{
    return parent == TR_NONE ? &tree->root_lost : &tf_node_at(tree, parent)->child_lost;
}

#endif
