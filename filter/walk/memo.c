/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "memo.h"

#include <string.h>

#include "contexts.h"
#include "frames.h"

#define FIRST_NSLOTS_LOG 10
#define MAX_NENTRIES (1U << 20)
#define MAX_NCONTEXTS (1U << 21)

enum flag { ADMITTED = 1, REPS_SELECTED = 2, JOINS = 4 };

struct entry {
    uint64_t key;  /* from key_of(); 0 in a free slot */
    uint32_t next; /* the state that follows */
    uint32_t ninsns, nselected;
    bool is_seen; /* by the observer */
    uint64_t nrepeats;
};

struct table {
    struct entry *slots;
    uint64_t factor; /* no file can foresee it, so none can make all its keys collide */
    unsigned nslots_log;
};

struct tf_memo {
    struct tf_walker *walker;
    struct tf_contexts *contexts;
    const struct tr_paths *paths;
    struct table table;
    uint32_t nentries;
    /* By path: the slot where it was last found. Trying that first need not wait for the state. */
    GArray *recent;
};

static inline uint64_t key_of(uint32_t state, tr_item item)
{
    return ((uint64_t)item << 32 | state) + 1;
}

static uint32_t state_of(const struct entry *entry)
{
    return (uint32_t)(entry->key - 1);
}

static const struct tr_path *path_of(const struct tf_memo *memo, const struct entry *entry)
{
    return tr_path_at(memo->paths, tr_step_operand(entry->key >> 32));
}

static inline size_t count_slots(struct table table)
{
    return (size_t)1 << table.nslots_log;
}

/* The key's slot, or the free one where it would go. */
static inline struct entry *find(struct table table, uint64_t key)
{
    unsigned __int128 product = (unsigned __int128)key * table.factor;
    for (size_t i = ((uint64_t)product ^ (uint64_t)(product >> 64)) >> (64 - table.nslots_log);; i++) {
        struct entry *entry = &table.slots[i & (count_slots(table) - 1)];
        if (G_LIKELY(entry->key == key) || !entry->key)
            return entry;
    }
}

static void grow(struct tf_memo *memo)
{
    struct table old = memo->table;
    memo->table.nslots_log++;
    memo->table.slots = g_new0(struct entry, count_slots(memo->table));
    for (size_t i = 0; i < count_slots(old); i++)
        if (old.slots[i].key)
            *find(memo->table, old.slots[i].key) = old.slots[i];
    g_free(old.slots);
}

struct tf_memo *tf_memo_new(struct tf_walker *walker)
{
    struct tf_memo *memo = g_new(struct tf_memo, 1);
    *memo = (struct tf_memo){
        walker,
        tf_contexts_new(walker->stacks, !walker->observer->ignores_sites),
        .table = { g_new0(struct entry, 1U << FIRST_NSLOTS_LOG),
                   (uint64_t)g_random_int() << 32 | g_random_int() | 1, FIRST_NSLOTS_LOG },
        .recent = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
    };
    return memo;
}

void tf_memo_free(struct tf_memo *memo)
{
    tf_contexts_free(memo->contexts);
    g_array_unref(memo->recent);
    g_free(memo->table.slots);
    g_free(memo);
}

static uint32_t save(const struct tf_memo *memo)
{
    const struct tf_walker *walker = memo->walker;
    struct tf_state_extras extras = {
        walker->observer->state ? *walker->observer->state : 0,
        (walker->is_admitted ? ADMITTED : 0) | (walker->now.joins ? JOINS : 0) |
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
    walker->is_admitted = extras.flags & ADMITTED;
    walker->reps_selected[walker->now.thread] = extras.flags & REPS_SELECTED;
}

static bool is_due(const struct entry *entry)
{
    return entry->nrepeats && entry->is_seen;
}

/* In the order in which their states first arose, so that each is near the last. */
static GPtrArray *list_due(const struct tf_memo *memo)
{
    const struct entry *slots = memo->table.slots;
    uint32_t nstates = tf_contexts_limit(memo->contexts);
    g_autofree uint32_t *starts = g_new0(uint32_t, nstates + 1);
    for (size_t i = 0; i < count_slots(memo->table); i++)
        if (is_due(&slots[i]))
            starts[state_of(&slots[i]) + 1]++;
    for (uint32_t state = 0; state < nstates; state++)
        starts[state + 1] += starts[state];
    GPtrArray *due = g_ptr_array_new();
    g_ptr_array_set_size(due, (int)starts[nstates]);
    for (size_t i = 0; i < count_slots(memo->table); i++)
        if (is_due(&slots[i]))
            due->pdata[starts[state_of(&slots[i])]++] = (void *)&slots[i];
    return due;
}

/* On a stack of their own, since the thread's may be deep. */
static void show_repeats(const struct tf_memo *memo, const GPtrArray *due)
{
    struct tf_walker *walker = memo->walker, before = *walker;
    uint32_t thread = walker->now.thread;
    uint64_t retired = walker->retired[walker->now.process];
    uint64_t observers = walker->observer->state ? *walker->observer->state : 0;
    bool reps_selected = walker->reps_selected[thread];
    struct tf_stack_state *current = walker->stacks ? walker->stacks->current : NULL;
    if (walker->stacks)
        tf_frames_start_stack(walker->stacks, thread);
    walker->is_steady = walker->follows_thread = true;
    for (guint i = 0; i < due->len; i++) {
        const struct entry *entry = due->pdata[i];
        restore(memo, state_of(entry));
        tf_walker_show_path(walker, path_of(memo, entry), entry->nrepeats);
    }
    if (walker->stacks) {
        tf_frames_finish_stack(walker->stacks);
        walker->stacks->current = current;
    }
    *walker = before;
    walker->retired[walker->now.process] = retired;
    walker->reps_selected[thread] = reps_selected;
    if (walker->observer->state)
        *walker->observer->state = observers;
}

void tf_memo_flush(struct tf_memo *memo)
{
    if (!memo->nentries)
        return;
    g_autoptr(GPtrArray) due = list_due(memo);
    show_repeats(memo, due);
    tf_contexts_forget(memo->contexts);
    memset(memo->table.slots, 0, count_slots(memo->table) * sizeof(struct entry));
    memo->nentries = 0;
}

/* The loop that nearly all of a walk goes through. Returns the first item that it did not take. */
static const tr_item *take_known(const struct tf_memo *memo, const tr_item *item, const tr_item *end,
                                 uint32_t *state, uint64_t bound)
{
    struct tf_walker *walker = memo->walker;
    const struct table table = memo->table;
    uint64_t room = bound - walker->retired[walker->now.process], nselected = 0;
    uint32_t now = *state;
    uint32_t *recent = (uint32_t *)memo->recent->data;
    for (; item < end && tr_item_is_path(*item); item++) {
        uint64_t key = key_of(now, *item);
        struct entry *entry = &table.slots[recent[tr_step_operand(*item)]];
        if (G_UNLIKELY(entry->key != key)) {
            entry = find(table, key);
            recent[tr_step_operand(*item)] = entry - table.slots;
            if (!entry->key)
                break;
        }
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
static uint32_t learn(struct tf_memo *memo, uint32_t state, tr_item item)
{
    struct tf_walker *walker = memo->walker;
    const struct tr_path *path = tr_path_at(memo->paths, tr_step_operand(item));
    uint64_t nselected = walker->nselected;
    bool had_reps = walker->reps_selected[walker->now.thread];
    tf_walker_show_path(walker, path, 1);
    if (2 * (size_t)++memo->nentries > count_slots(memo->table))
        grow(memo);
    struct entry entry = { key_of(state, item), save(memo), path->ninsns,
                           walker->nselected - nselected, .nrepeats = 0 };
    entry.is_seen = entry.nselected || had_reps;
    *find(memo->table, entry.key) = entry;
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

size_t tf_memo_take(struct tf_memo *memo, const struct tr_items *items, uint64_t bound)
{
    const tr_item *item = items->items, *end = item + items->nitems;
    memo->paths = items->paths;
    if (memo->recent->len < items->paths->rows->len)
        g_array_set_size(memo->recent, items->paths->rows->len);
    if (!can_learn(memo, *item, bound))
        return 0;
    for (uint32_t state = save(memo);; item++) {
        uint32_t before = state;
        item = take_known(memo, item, end, &state, bound);
        if (state != before)
            restore(memo, state);
        if (item == end || !can_learn(memo, *item, bound))
            return item - items->items;
        if (memo->nentries == MAX_NENTRIES || tf_contexts_limit(memo->contexts) >= MAX_NCONTEXTS) {
            tf_memo_flush(memo);
            state = save(memo);
        }
        state = learn(memo, state, *item);
    }
}
