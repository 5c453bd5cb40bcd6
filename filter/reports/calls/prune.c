/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * This is lossy counting. A stack may have been pruned before, so its node is judged by the most
 * that it can have cost. Hence a costly stack is kept, however late or slowly its cost arrives.
 * The cost of a node that goes moves to its nearest kept caller, then TF_PRUNED, then its own
 * function.
 */
#include "prune.h"

#include "filter/base/ranking.h"
#include "filter/print/cell.h"
#include "insn_costs.h"

/* Far less than half, since each node that is kept may gain children for those that are not. */
#define KEPT_ONE_IN 6

static bool is_under_pruned(const tf_tree *tree, const struct tf_node *node)
{
    return node->parent != TR_NONE && tf_node_at(tree, node->parent)->function == TF_PRUNED;
}

/*
 * By node: the most that its stack can have cost, with its callees. No callee's is above its
 * caller's, and it is 0 for the nodes that pruning made.
 */
static uint64_t *find_bounds(const tf_tree *tree)
{
    uint64_t *bounds = tf_tree_inclusive(tree);
    for (uint32_t i = 0; i < tree->nodes.rows->len; i++) {
        const struct tf_node *node = tf_node_at(tree, i);
        bool stands_in = node->function == TF_PRUNED || is_under_pruned(tree, node);
        bounds[i] = stands_in ? 0 : bounds[i] + node->lost;
        if (node->parent != TR_NONE)
            bounds[i] = MIN(bounds[i], bounds[node->parent]);
    }
    return bounds;
}

/* Returns the node that takes its cost, or TR_NONE if it has none. */
static uint32_t drop(tf_tree *tree, uint32_t caller, const struct tf_node *node, uint64_t bound)
{
    *tf_child_lost(tree, caller) = MAX(*tf_child_lost(tree, caller), bound);
    tree->max_lost = MAX(tree->max_lost, bound);
    if (!node->self)
        return TR_NONE;
    uint32_t pruned = tf_tree_child(tree, caller, TF_PRUNED, TR_NONE);
    uint32_t heir = tf_tree_child(tree, pruned, node->function, TR_NONE);
    tf_node_at(tree, heir)->self += node->self;
    return heir;
}

static void rebuild(tf_tree *tree, const uint64_t *bounds, uint64_t cut)
{
    g_autoptr(GArray) old = g_array_ref(tree->nodes.rows);
    /* By old node: the new one for it or its nearest kept caller, and the one for its cost. */
    g_autofree uint32_t *kept = g_new(uint32_t, old->len), *moved = g_new(uint32_t, old->len);
    tr_pairs_clear(&tree->nodes);
    tr_pairs_init(&tree->nodes, sizeof(struct tf_node));
    for (uint32_t i = 0; i < old->len; i++) {
        const struct tf_node *node = &g_array_index(old, struct tf_node, i);
        kept[i] = node->parent == TR_NONE ? TR_NONE : kept[node->parent];
        if (bounds[i] > cut) {
            moved[i] = kept[i] = tf_tree_child(tree, kept[i], node->function, node->site);
            struct tf_node *copy = tf_node_at(tree, kept[i]);
            copy->is_repeat = node->is_repeat;
            copy->self = node->self;
            copy->lost = node->lost;
            copy->child_lost = node->child_lost;
        } else {
            moved[i] = drop(tree, kept[i], node, bounds[i]);
        }
    }
    if (tree->insn_costs)
        tf_insn_costs_move(tree->insn_costs, moved);
    tree->first_tag += old->len;
}

void tf_tree_prune(tf_tree *tree)
{
    while (tf_tree_size(tree) > tree->max_size / 2) {
        g_autofree uint64_t *bounds = find_bounds(tree);
        uint32_t nnodes = tree->nodes.rows->len, ncandidates = 0;
        for (uint32_t i = 0; i < nnodes; i++)
            ncandidates += bounds[i] > 0;
        if (ncandidates)
            rebuild(tree, bounds, tf_threshold(bounds, nnodes, ncandidates / KEPT_ONE_IN));
        else
            tree->max_size = 2 * tf_tree_size(tree); /* the code alone needs that much */
    }
}

char *tf_tree_describe_pruning(const tf_tree *tree)
{
    if (!tree->max_lost)
        return NULL;
    uint64_t moved = 0;
    for (uint32_t i = 0; i < tree->nodes.rows->len; i++)
        moved += is_under_pruned(tree, tf_node_at(tree, i)) ? tf_node_at(tree, i)->self : 0;
    g_autofree char *part = tf_grouped((int64_t)moved), *whole = tf_grouped((int64_t)tree->total);
    g_autofree char *most = tf_grouped((int64_t)MIN(tree->max_lost, moved));
    return g_strdup_printf("too many call stacks: %s of %s instructions have " TF_PRUNED_NAME
                           " for their nearest callers, and no stack lost more than %s; "
                           "self costs are exact, and --max-stacks all prunes nothing",
                           part, whole, most);
}
