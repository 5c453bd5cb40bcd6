/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Nothing says when a coroutine has ended. Its stack goes once others have taken its keys. */
#include "suspended.h"

#include "libtrace/format/format.h"

#define NUMBER_OF_THE_DROPPED 0 /* for a stack beyond the limit; it is never resumed */

static int compare_addresses(const void *left, const void *right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static uint32_t take_number(struct tb_stack_numbers *numbers)
{
    if (!numbers->free)
        return numbers->last + 1 < TR_MAX_SUSPENDED_STACKS ? ++numbers->last
                                                           : NUMBER_OF_THE_DROPPED;
    uint32_t number = GPOINTER_TO_UINT(numbers->free->data);
    numbers->free = g_slist_delete_link(numbers->free, numbers->free);
    return number;
}

bool tb_stack_numbers_run_short(const struct tb_stack_numbers *numbers)
{
    return numbers->last + 4 >= TR_MAX_SUSPENDED_STACKS;
}

static void release_number(struct tb_suspended *set, const struct tb_stack *stack)
{
    set->numbers->free = g_slist_prepend(set->numbers->free, GUINT_TO_POINTER(stack->number));
}

static void free_if_unknown(struct tb_suspended *set, struct tb_stack *stack)
{
    if (stack->task || stack->nkeys || stack->word)
        return;
    release_number(set, stack);
    tb_stack_free(stack);
}

static void remove_key(struct tb_suspended *set, GTreeNode *node)
{
    struct tb_stack *stack = g_tree_node_value(node);
    g_tree_remove(set->by_low, g_tree_node_key(node));
    stack->nkeys--;
    free_if_unknown(set, stack);
}

static void remove_keys(struct tb_suspended *set, struct tb_stack *stack)
{
    for (unsigned i = 0; stack->nkeys && i < stack->tiers->len; i++) {
        void *low = GSIZE_TO_POINTER(tb_tier_at(stack, i)->low);
        if (g_tree_lookup(set->by_low, low) == stack)
            stack->nkeys -= g_tree_remove(set->by_low, low);
    }
}

static void forget_word(struct tb_suspended *set, struct tb_stack *stack)
{
    if (stack->word)
        g_hash_table_remove(set->by_word, GSIZE_TO_POINTER(stack->word));
    stack->word = 0;
}

void tb_suspended_clear(struct tb_suspended *set)
{
    while (set->by_low && g_tree_nnodes(set->by_low))
        remove_key(set, g_tree_node_first(set->by_low));
    g_autoptr(GList) stacks = set->by_word ? g_hash_table_get_values(set->by_word) : NULL;
    for (const GList *each = stacks; each; each = each->next) {
        forget_word(set, each->data);
        free_if_unknown(set, each->data);
    }
    g_clear_pointer(&set->by_low, g_tree_unref);
    g_clear_pointer(&set->by_word, g_hash_table_unref);
    set->moves_stacks = false;
}

/* Keeps the part of a first tier that lies above `low`, as that of a Go thread does while its
 * scheduler starts afresh below it. */
static bool raise_key(struct tb_suspended *set, GTreeNode *node, uint64_t low)
{
    struct tb_stack *stack = g_tree_node_value(node);
    struct tb_tier *first = tb_tier_at(stack, 0);
    if (first->low != GPOINTER_TO_SIZE(g_tree_node_key(node)) || stack->top == stack->bottom ||
        stack->bottom[1].sp <= low || g_tree_lookup(set->by_low, GSIZE_TO_POINTER(low)))
        return false;
    g_tree_remove(set->by_low, g_tree_node_key(node));
    g_tree_insert(set->by_low, GSIZE_TO_POINTER(first->low = low), stack);
    return true;
}

/* Whatever was left just above has been overwritten. Further up, a stack may be a local array. */
static void add_key(struct tb_suspended *set, struct tb_stack *stack, const struct tb_tier *tier)
{
    uint64_t end = CLAMP(tier->origin, tier->low + 1, tier->low + TB_NEAR_NBYTES);
    for (GTreeNode *node; (node = g_tree_lower_bound(set->by_low, GSIZE_TO_POINTER(tier->low))) &&
                          GPOINTER_TO_SIZE(g_tree_node_key(node)) < end;)
        if (end != tier->origin || !raise_key(set, node, end))
            remove_key(set, node);
    g_tree_insert(set->by_low, GSIZE_TO_POINTER(tier->low), stack);
    stack->nkeys++;
}

void tb_suspended_add(struct tb_suspended *set, struct tb_stack *stack, struct tb_step_buffer *out)
{
    stack->number = take_number(set->numbers);
    tb_step_buffer_put(out, tr_switch_make(TR_SWITCH_SUSPEND, stack->number));
    if (stack->number == NUMBER_OF_THE_DROPPED) {
        forget_word(set, stack);
        tb_stack_free(stack);
        return;
    }
    if (!set->by_low)
        set->by_low = g_tree_new(compare_addresses);
    stack->nkeys++; /* so that one of its tiers cannot free it by overwriting another */
    for (unsigned i = 0; i < stack->tiers->len; i++)
        add_key(set, stack, tb_tier_at(stack, i));
    stack->nkeys--;
    stack->task = NULL;
}

void tb_suspended_remove(struct tb_suspended *set, struct tb_stack *stack,
                         struct tb_step_buffer *out)
{
    remove_keys(set, stack);
    release_number(set, stack);
    tb_step_buffer_put(out, tr_switch_make(TR_SWITCH_RESUME, stack->number));
}

void tb_suspended_set_word(struct tb_suspended *set, struct tb_stack *stack, uint64_t word)
{
    if (stack->word == word)
        return;
    forget_word(set, stack);
    struct tb_stack *other = tb_suspended_by_word(set, word);
    if (other) {
        forget_word(set, other);
        if (set->moves_stacks)
            remove_keys(set, other);
        free_if_unknown(set, other);
    }
    if (!word)
        return;
    if (!set->by_word)
        set->by_word = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(set->by_word, GSIZE_TO_POINTER(stack->word = word), stack);
}

struct tb_stack *tb_suspended_by_word(const struct tb_suspended *set, uint64_t word)
{
    return set->by_word ? g_hash_table_lookup(set->by_word, GSIZE_TO_POINTER(word)) : NULL;
}

unsigned tb_suspended_below(const struct tb_suspended *set, uint64_t sp, struct tb_stack **stacks,
                            unsigned room)
{
    if (!set->by_low)
        return 0;
    GTreeNode *node = g_tree_upper_bound(set->by_low, GSIZE_TO_POINTER(sp));
    unsigned nstacks = 0;
    for (node = node ? g_tree_node_previous(node) : g_tree_node_last(set->by_low);
         node && nstacks < room; node = g_tree_node_previous(node))
        stacks[nstacks++] = g_tree_node_value(node);
    return nstacks;
}
