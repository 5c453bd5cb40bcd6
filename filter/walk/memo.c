/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "memo.h"

#include <string.h>

#include "contexts.h"
#include "frames.h"
#include "spans.h"

#define MAX_NENTRIES (1U << 21)

/*
 * To learn a path costs several times what its spans do, which is lost if it does not repeat. So
 * where spans apply, learning is paid for by repeats, and by a share of the items taken as spans.
 */
#define LEARNING_COST 12
#define MAX_CREDIT (1 << 17)
#define SPANS_NITEMS 2048
#define SPANS_PER_CREDIT 8

enum flag { ADMITTED = 1, REPS_SELECTED = 2, JOINS = 4, IS_KERNEL = 8, LAST_SELECTED = 16 };

struct entry {
    uint32_t state, path;
    uint32_t next; /* the state that follows */
    uint32_t ninsns, nselected;
    bool is_seen; /* by the observer */
    bool is_indexed;
    uint64_t nrepeats;
};

struct indexed {
    struct tr_pair key;
    uint32_t entry;
};

struct tf_memo {
    struct tf_walker *walker;
    struct tf_contexts *contexts;
    const struct tr_paths *paths;
    GArray *entries; /* in the order of the walk, after one that matches no state */
    /* By path: its latest entry. Most paths run in one state at a time, and so need no hashing. */
    GArray *recent;
    int64_t credit;        /* in items */
    struct tr_pairs index; /* struct indexed, by state and path: those that stopped being recent */
};

static struct entry *entry_at(const struct tf_memo *memo, uint32_t number)
{
    return &g_array_index(memo->entries, struct entry, number);
}

struct tf_memo *tf_memo_new(struct tf_walker *walker)
{
    struct tf_memo *memo = g_new(struct tf_memo, 1);
    *memo =
        (struct tf_memo){ walker, tf_contexts_new(walker->stacks, walker->observer->needs_sites),
                          .entries = g_array_new(FALSE, FALSE, sizeof(struct entry)),
                          .recent = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                          .credit = MAX_CREDIT / 2 };
    g_array_append_vals(memo->entries, &(struct entry){ .state = TR_NONE }, 1);
    tr_pairs_init(&memo->index, sizeof(struct indexed));
    return memo;
}

void tf_memo_free(struct tf_memo *memo)
{
    tf_contexts_free(memo->contexts);
    tr_pairs_clear(&memo->index);
    g_array_unref(memo->recent);
    g_array_unref(memo->entries);
    g_free(memo);
}

static uint32_t save(const struct tf_memo *memo)
{
    const struct tf_walker *walker = memo->walker;
    struct tf_state_extras extras = {
        walker->observer->state ? *walker->observer->state : 0,
        (walker->is_admitted ? ADMITTED : 0) | (walker->now.joins ? JOINS : 0) |
            (walker->now.is_kernel ? IS_KERNEL : 0) |
            (walker->last_selected[walker->now.thread] ? LAST_SELECTED : 0) |
            (walker->reps_selected[walker->now.thread] ? REPS_SELECTED : 0),
    };
    return tf_contexts_save(memo->contexts, extras);
}

static void restore(const struct tf_memo *memo, uint32_t state)
{
    struct tf_walker *walker = memo->walker;
    struct tf_state_extras extras = tf_contexts_restore(memo->contexts, state);
    if (walker->observer->state)
        *walker->observer->state = extras.observers;
    walker->now.joins = extras.flags & JOINS;
    walker->now.is_kernel = extras.flags & IS_KERNEL;
    walker->last_selected[walker->now.thread] = extras.flags & LAST_SELECTED;
    walker->is_admitted = extras.flags & ADMITTED;
    walker->reps_selected[walker->now.thread] = extras.flags & REPS_SELECTED;
}

static void show_path(struct tf_walker *walker, const struct tr_path *path, uint64_t times)
{
    if (tf_spans_apply(walker))
        tf_spans_show_path(walker, path, times);
    else
        tf_walker_show_path(walker, path, times);
}

/* On a stack of their own, since the thread's may be deep. */
static void show_repeats(const struct tf_memo *memo)
{
    struct tf_walker *walker = memo->walker, before = *walker;
    uint32_t thread = walker->now.thread;
    uint64_t retired = walker->retired[walker->now.process];
    uint64_t observers = walker->observer->state ? *walker->observer->state : 0;
    bool reps_selected = walker->reps_selected[thread];
    bool last_selected = walker->last_selected[thread];
    struct tf_stack_state *current = walker->stacks ? walker->stacks->current : NULL;
    if (walker->stacks)
        tf_frames_start_stack(walker->stacks, thread);
    walker->is_steady = walker->follows_thread = true;
    for (guint i = 0; i < memo->entries->len; i++) {
        const struct entry *entry = entry_at(memo, i);
        if (!entry->nrepeats || !entry->is_seen)
            continue;
        restore(memo, entry->state);
        show_path(walker, tr_path_at(memo->paths, entry->path), entry->nrepeats);
    }
    if (walker->stacks) {
        tf_frames_finish_stack(walker->stacks);
        walker->stacks->current = current;
    }
    *walker = before;
    walker->retired[walker->now.process] = retired;
    walker->reps_selected[thread] = reps_selected;
    walker->last_selected[thread] = last_selected;
    if (walker->observer->state)
        *walker->observer->state = observers;
}

void tf_memo_flush(struct tf_memo *memo)
{
    if (memo->entries->len == 1)
        return;
    show_repeats(memo);
    tf_contexts_forget(memo->contexts);
    g_array_set_size(memo->entries, 1);
    memset(memo->recent->data, 0, memo->recent->len * sizeof(uint32_t));
    tr_pairs_clear(&memo->index);
    tr_pairs_init(&memo->index, sizeof(struct indexed));
}

/* Makes the path's entry for this state its recent one. That is entry 0 if there is none. */
static uint32_t look_further(struct tf_memo *memo, uint32_t state, uint32_t path)
{
    uint32_t *recent = &g_array_index(memo->recent, uint32_t, path);
    struct entry *former = entry_at(memo, *recent);
    if (!*recent)
        return 0;
    if (!former->is_indexed) {
        uint32_t number = tr_pairs_append(&memo->index, (struct tr_pair){ former->state, path });
        tr_pairs_row(&memo->index, struct indexed, number)->entry = *recent;
        former->is_indexed = true;
    }
    uint32_t ordinal = tr_pairs_slot(&memo->index, (struct tr_pair){ state, path })->ordinal;
    return ordinal ? (*recent = tr_pairs_row(&memo->index, struct indexed, ordinal - 1)->entry) : 0;
}

/* The loop that nearly all of a walk goes through. Returns the first item that it did not take. */
static const tr_item *take_known(struct tf_memo *memo, const tr_item *item, const tr_item *end,
                                 uint32_t *state, uint64_t bound)
{
    struct tf_walker *walker = memo->walker;
    struct entry *entries = entry_at(memo, 0);
    const uint32_t *recent = (const uint32_t *)memo->recent->data;
    uint64_t room = bound - walker->retired[walker->now.process], nselected = 0;
    uint32_t now = *state;
    for (; item < end && tr_item_is_path(*item); item++) {
        struct entry *entry = &entries[recent[tr_step_operand(*item)]];
        if (G_UNLIKELY(entry->state != now) &&
            (entry = &entries[look_further(memo, now, tr_step_operand(*item))]) == entries)
            break;
        if (G_UNLIKELY(entry->ninsns >= room))
            break;
        room -= entry->ninsns;
        nselected += entry->nselected;
        entry->nrepeats++;
        now = entry->next;
    }
    walker->retired[walker->now.process] = bound - room;
    walker->nselected += nselected;
    *state = now;
    return item;
}

/* The walker is in `state`. Returns the one that follows. */
static uint32_t learn(struct tf_memo *memo, uint32_t state, uint32_t number)
{
    struct tf_walker *walker = memo->walker;
    const struct tr_path *path = tr_path_at(memo->paths, number);
    uint64_t nselected = walker->nselected;
    bool had_reps = walker->reps_selected[walker->now.thread];
    show_path(walker, path, 1);
    struct entry entry = { state, number, save(memo), path->ninsns,
                           .nselected = walker->nselected - nselected };
    entry.is_seen = entry.nselected || had_reps || path->has_kernel_step;
    g_array_index(memo->recent, uint32_t, number) = memo->entries->len;
    g_array_append_val(memo->entries, entry);
    return entry.next;
}

static bool can_learn(const struct tf_memo *memo, tr_item item, uint64_t bound)
{
    const struct tf_walker *walker = memo->walker;
    if (!tr_item_is_path(item) || walker->too_deep ||
        (walker->stacks && walker->stacks->current->stack.depth > TF_MEMO_MAX_DEPTH))
        return false;
    const struct tr_path *path = tr_path_at(memo->paths, tr_step_operand(item));
    return !path->has_mark && path->ninsns < bound - walker->retired[walker->now.process];
}

static bool is_in_debt(const struct tf_memo *memo)
{
    return memo->credit < 0 && tf_spans_apply(memo->walker);
}

/* These two return the first item that they did not take. */
static const tr_item *take_spans(struct tf_memo *memo, const tr_item *item, const tr_item *end,
                                 uint64_t bound)
{
    const tr_item *next =
        tf_spans_take(memo->walker, memo->paths, item, item + MIN(end - item, SPANS_NITEMS), bound);
    memo->credit += (next - item + SPANS_PER_CREDIT - 1) / SPANS_PER_CREDIT;
    return next;
}

static const tr_item *take_learning(struct tf_memo *memo, const tr_item *item, const tr_item *end,
                                    uint64_t bound)
{
    for (uint32_t state = save(memo);; item++) {
        uint32_t before = state;
        const tr_item *first = item;
        item = take_known(memo, item, end, &state, bound);
        memo->credit = CLAMP(memo->credit + (item - first), -LEARNING_COST, MAX_CREDIT);
        if (state != before)
            restore(memo, state);
        if (item == end || !can_learn(memo, *item, bound) || is_in_debt(memo))
            return item;
        if (memo->entries->len == MAX_NENTRIES ||
            tf_contexts_limit(memo->contexts) >= TF_MAX_CONTEXTS) {
            tf_memo_flush(memo);
            state = save(memo);
        }
        state = learn(memo, state, tr_step_operand(*item));
        memo->credit -= LEARNING_COST;
    }
}

size_t tf_memo_take(struct tf_memo *memo, const struct tr_items *items, uint64_t bound)
{
    const tr_item *item = items->items, *end = item + items->nitems;
    memo->paths = items->paths;
    if (memo->recent->len < items->paths->rows->len)
        g_array_set_size(memo->recent, items->paths->rows->len);
    while (item < end && can_learn(memo, *item, bound))
        item = is_in_debt(memo) ? take_spans(memo, item, end, bound)
                                : take_learning(memo, item, end, bound);
    return item - items->items;
}
