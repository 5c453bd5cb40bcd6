/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tree.h"

#include "filter/walk/walk.h"
#include "places.h"

static struct tr_node *node_at(tr_tree *tree, uint32_t number)
{
    return tr_pairs_row(&tree->nodes, struct tr_node, number);
}

static uint32_t find_child(tr_tree *tree, uint32_t parent, uint32_t function, uint32_t site)
{
    uint32_t key = tree->places ? tr_pairs_number(&tree->sites, function, site) : function;
    uint32_t number = tr_pairs_number(&tree->nodes, parent, key);
    struct tr_node *node = node_at(tree, number);
    if (!node->depth) {
        node->parent = parent;
        node->function = function;
        node->site = tree->places ? site : TR_NONE;
        node->depth = parent == TR_NONE ? 1 : node_at(tree, parent)->depth + 1;
    }
    return number;
}

/* Keeping the sites of recursive calls would give a function with two of them a node per call. */
static void enter(struct tr_activation *activation, const struct tr_call_stack *stack,
                  uint64_t at G_GNUC_UNUSED, void *data)
{
    tr_tree *tree = data;
    uint32_t parent = stack->depth > 1 ? activation[-1].tag : TR_NONE;
    if (parent != TR_NONE && node_at(tree, parent)->is_repeat)
        parent = node_at(tree, parent)->parent;
    bool keeps_site = parent != TR_NONE && !activation->is_recursive &&
                      node_at(tree, parent)->function == activation->call.caller;
    activation->tag = find_child(tree, parent, activation->function,
                                 keeps_site ? activation->call.site : TR_NONE);
    struct tr_node *node = node_at(tree, activation->tag);
    node->is_repeat = activation->is_recursive && node->depth >= TR_TREE_EXACT_DEPTH;
}

static bool visit(const struct tr_walk_event *event, void *data)
{
    tr_tree *tree = data;
    if (!event->selected || !event->ninsns)
        return true;
    const struct tr_activation *top = tr_stack_top(event->stack);
    uint32_t node = top ? top->tag : TR_NONE;
    if (!event->insns)
        node = find_child(tree, node, TR_UNLOGGED, tr_call_from(top).site);
    else if (tree->places)
        tr_places_add(tree->places, node, event);
    node_at(tree, node)->self += event->ninsns;
    tree->total += event->ninsns;
    return true;
}

tr_tree *tr_tree_start(const tr_profile *profile, bool with_places, struct tr_observer *observer)
{
    tr_tree *tree = g_new0(tr_tree, 1);
    tree->places = with_places ? tr_places_new(profile->tables) : NULL;
    tr_pairs_init(&tree->nodes, sizeof(struct tr_node));
    tr_pairs_init(&tree->sites, sizeof(struct tr_pair));
    *observer = (struct tr_observer){ .visit = visit, .enter = enter, .data = tree };
    return tree;
}

tr_tree *tr_tree_new(const tr_profile *profile, bool with_places, GError **error)
{
    struct tr_observer observer;
    g_autoptr(tr_tree) tree = tr_tree_start(profile, with_places, &observer);
    if (!tr_observe(profile->trace, &profile->selection, &observer, error))
        return NULL;
    tr_profile_warn_if_empty(profile, tree->total);
    return g_steal_pointer(&tree);
}

void tr_tree_free(tr_tree *tree)
{
    if (!tree)
        return;
    tr_places_free(tree->places);
    tr_pairs_clear(&tree->sites);
    tr_pairs_clear(&tree->nodes);
    g_free(tree);
}
