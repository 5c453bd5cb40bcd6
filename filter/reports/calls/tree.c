/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tree.h"

#include "filter/walk/walk.h"
#include "insn_costs.h"

static struct tf_node *node_at(tf_tree *tree, uint32_t number)
{
    return tr_pairs_row(&tree->nodes, struct tf_node, number);
}

static uint32_t find_child(tf_tree *tree, uint32_t parent, uint32_t function, uint32_t site)
{
    uint32_t key = tree->insn_costs ? tr_pairs_number(&tree->sites, function, site) : function;
    uint32_t number = tr_pairs_number(&tree->nodes, parent, key);
    struct tf_node *node = node_at(tree, number);
    if (!node->depth) {
        node->parent = parent;
        node->function = function;
        node->site = tree->insn_costs ? site : TR_NONE;
        node->depth = parent == TR_NONE ? 1 : node_at(tree, parent)->depth + 1;
    }
    return number;
}

/* Recursive calls lose their call sites, or a function with two would get a node per call. */
static void enter(struct tf_frame *frame, const struct tf_call_stack *stack,
                  uint64_t at G_GNUC_UNUSED, void *data)
{
    tf_tree *tree = data;
    uint32_t parent = stack->depth > 1 ? frame[-1].tag : TR_NONE;
    if (parent != TR_NONE && node_at(tree, parent)->is_repeat)
        parent = node_at(tree, parent)->parent;
    bool keeps_site = parent != TR_NONE && !frame->is_recursive &&
                      node_at(tree, parent)->function == frame->call.caller;
    frame->tag = find_child(tree, parent, frame->function, keeps_site ? frame->call.site : TR_NONE);
    struct tf_node *node = node_at(tree, frame->tag);
    node->is_repeat = frame->is_recursive && node->depth >= TF_TREE_EXACT_DEPTH;
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    tf_tree *tree = data;
    if (!event->selected || !event->ninsns)
        return true;
    const struct tf_frame *top = tf_stack_top(event->stack);
    uint32_t node = top ? top->tag : TR_NONE;
    if (!event->insns)
        node = find_child(tree, node, TF_UNLOGGED, tf_call_from(top).site);
    else if (tree->insn_costs)
        tf_insn_costs_add(tree->insn_costs, node, event);
    node_at(tree, node)->self += event->ninsns * event->times;
    tree->total += event->ninsns * event->times;
    return true;
}

tf_tree *tf_tree_start(const tf_profile *profile, bool by_insn, struct tf_observer *observer)
{
    tf_tree *tree = g_new0(tf_tree, 1);
    tree->insn_costs = by_insn ? tf_insn_costs_new(profile->tables) : NULL;
    tr_pairs_init(&tree->nodes, sizeof(struct tf_node));
    tr_pairs_init(&tree->sites, sizeof(struct tr_pair));
    *observer = (struct tf_observer){ .visit = visit, .enter = enter, .takes_repeats = true, .ignores_sites = !by_insn, .data = tree };
    return tree;
}

tf_tree *tf_tree_new(const tf_profile *profile, bool by_insn, GError **error)
{
    struct tf_observer observer;
    g_autoptr(tf_tree) tree = tf_tree_start(profile, by_insn, &observer);
    if (!tf_observe(profile->trace, &profile->selection, &observer, error))
        return NULL;
    tf_profile_warn_if_empty(profile, tree->total);
    return g_steal_pointer(&tree);
}

void tf_tree_free(tf_tree *tree)
{
    if (!tree)
        return;
    tf_insn_costs_free(tree->insn_costs);
    tr_pairs_clear(&tree->sites);
    tr_pairs_clear(&tree->nodes);
    g_free(tree);
}
