/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tree.h"

#include "filter/base/warning.h"
#include "filter/walk/walk.h"
#include "insn_costs.h"
#include "prune.h"
#include "reports.h"

G_STATIC_ASSERT(sizeof(((struct tf_frame *)NULL)->tag) == sizeof(((tf_tree *)NULL)->first_tag));

uint32_t tf_tree_child(tf_tree *tree, uint32_t parent, uint32_t function, uint32_t site)
{
    uint32_t key = tree->sources ? tr_pairs_number(&tree->sites, function, site) : function;
    uint32_t number = tr_pairs_number(&tree->nodes, parent, key);
    struct tf_node *node = tf_node_at(tree, number);
    if (!node->depth) {
        node->parent = parent;
        node->function = function;
        node->site = site;
        node->depth = parent == TR_NONE ? 1 : tf_node_at(tree, parent)->depth + 1;
        node->lost = node->child_lost = *tf_child_lost(tree, parent);
    }
    return number;
}

uint64_t tf_tree_size(const tf_tree *tree)
{
    return tree->nodes.rows->len + (tree->insn_costs ? tf_insn_costs_size(tree->insn_costs) : 0);
}

uint64_t *tf_tree_inclusive(const tf_tree *tree)
{
    uint64_t *costs = g_new0(uint64_t, tree->nodes.rows->len);
    for (uint32_t i = tree->nodes.rows->len; i-- > 0;) {
        const struct tf_node *node = tf_node_at(tree, i);
        costs[i] += node->self;
        if (node->parent != TR_NONE)
            costs[node->parent] += costs[i];
    }
    return costs;
}

/* `insn` may be TR_NONE. */
static bool has_lines(const tf_tree *tree, uint32_t insn)
{
    return tree->sources && insn != TR_NONE &&
           tf_sources_build(tree->sources, tr_insn_at(tree->tables, insn)->module)->debug_info;
}

/* Recursive calls lose their call sites, or a function with two would get a node per call. */
uint32_t tf_tree_node_of_frame(tf_tree *tree, uint32_t parent, const struct tf_frame *frame)
{
    if (parent != TR_NONE && tf_node_at(tree, parent)->is_repeat)
        parent = tf_node_at(tree, parent)->parent;
    bool keeps_site = parent != TR_NONE && !frame->is_recursive &&
                      tf_node_at(tree, parent)->function == frame->call.caller &&
                      has_lines(tree, frame->call.site);
    uint32_t number =
        tf_tree_child(tree, parent, frame->function, keeps_site ? frame->call.site : TR_NONE);
    struct tf_node *node = tf_node_at(tree, number);
    node->is_repeat = frame->is_recursive && node->depth >= TF_TREE_EXACT_DEPTH;
    return number;
}

/* Tags only save time, so a node may be pruned while its frame is open. TR_NONE with no frame. */
static uint32_t node_of_stack(tf_tree *tree, const struct tf_call_stack *stack)
{
    uint32_t depth = stack->depth;
    while (depth && stack->frames[depth - 1].tag < tree->first_tag)
        depth--;
    uint32_t node = depth ? (uint32_t)(stack->frames[depth - 1].tag - tree->first_tag) : TR_NONE;
    if (!depth && tree->root)
        node = tf_tree_child(tree, TR_NONE, tree->root, TR_NONE);
    for (; depth < stack->depth; depth++) {
        node = tf_tree_node_of_frame(tree, node, &stack->frames[depth]);
        stack->frames[depth].tag = tree->first_tag + node;
    }
    return node;
}

/* A coroutine may go on under another root than its tags have. */
void tf_tree_set_root(tf_tree *tree, const struct tf_call_stack *stack, uint32_t root)
{
    tree->root = root;
    if (!stack->depth || stack->frames[0].tag < tree->first_tag)
        return;
    uint32_t former = tf_node_at(tree, stack->frames[0].tag - tree->first_tag)->parent;
    for (uint32_t i = 0; tf_node_at(tree, former)->function != root && i < stack->depth; i++)
        stack->frames[i].tag = 0;
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    tf_tree *tree = data;
    if (!event->selected || !event->ninsns)
        return true;
    uint32_t node = node_of_stack(tree, event->stack);
    if (!event->insns) {
        uint32_t site = tf_call_from(tf_stack_top(event->stack)).site;
        node = tf_tree_child(tree, node, TF_UNLOGGED, has_lines(tree, site) ? site : TR_NONE);
    } else if (has_lines(tree, event->insns[0])) {
        tf_insn_costs_add(tree->insn_costs, node, event);
    }
    tf_node_at(tree, node)->self += event->ninsns * event->times;
    tree->total += event->ninsns * event->times;
    if (tf_tree_size(tree) > tree->max_size)
        tf_tree_prune(tree);
    return true;
}

tf_tree *tf_tree_start(const tf_profile *profile, tf_sources *sources, struct tf_observer *observer)
{
    tf_tree *tree = g_new0(tf_tree, 1);
    tree->tables = profile->tables;
    tree->sources = sources;
    tree->insn_costs = sources ? tf_insn_costs_new(profile->tables) : NULL;
    tree->max_size = tf_max_stacks(profile->options);
    tree->first_tag = 1;
    tr_pairs_init(&tree->nodes, sizeof(struct tf_node));
    tr_pairs_init(&tree->sites, sizeof(struct tr_pair));
    *observer = (struct tf_observer){ .visit = visit,
                                      .needs_stacks = true,
                                      .takes_repeats = true,
                                      .needs_sites = sources,
                                      .data = tree };
    return tree;
}

tf_tree *tf_tree_new(const tf_profile *profile, tf_sources *sources, GError **error)
{
    struct tf_observer observer;
    g_autoptr(tf_tree) tree = tf_tree_start(profile, sources, &observer);
    if (!tf_observe(profile->trace, &profile->selection, &observer, error))
        return NULL;
    tf_profile_warn_if_empty(profile, tree->total);
    g_autofree char *pruned = tf_tree_describe_pruning(tree);
    if (pruned)
        tf_warn("%s", pruned);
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
