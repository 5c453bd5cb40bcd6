/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The fast path's first loop, for most events of most runs: logged blocks, in frames that are
 * shown. It takes eight exits at a time, by their shortcut, and hands the writer the path's item.
 */
#include "fast_path.h"
#include "shortcuts.h"

#define BATCH_NPATHS 32
#define CACHED_NSHORTCUTS 1024 /* no more than this need no prefetch */
#define BATCH_MAX_SP_MOVE ((uint64_t)BATCH_NPATHS * TR_PATH_MAX_STEPS * TB_EXIT_MOVE_LIMIT)

/* The exits of the next paths. All are hashed first, so that their cache misses overlap. */
struct batch {
    size_t npaths;
    const uint32_t *exits[BATCH_NPATHS], *ends[BATCH_NPATHS];
    uint32_t hashes[BATCH_NPATHS];
    uint32_t folded[BATCH_NPATHS][TR_PATH_MAX_STEPS];
    /* Only folding needs the stack pointer, so it is brought up to date then. */
    size_t nsummed;
    uint64_t sp;

    const struct tb_shortcut *taken[BATCH_NPATHS];
    /* New shortcuts get their items together, after the last path. */
    size_t nnew;
    struct tb_shortcut *new[BATCH_NPATHS];
    struct tr_path_key keys[BATCH_NPATHS];
};

TB_INLINE bool are_all_exits(const uint32_t *words)
{
    const uint64_t flags = (uint64_t)TB_EXIT_FLAG << 32 | TB_EXIT_FLAG;
    uint64_t pairs[TR_PATH_MAX_STEPS / 2];
    memcpy(pairs, words, sizeof pairs);
    return (pairs[0] & pairs[1] & pairs[2] & pairs[3] & flags) == flags;
}

/* Makes the nth path's exits as they would be with no TB_EVENT_STACK. Returns their end, or NULL.
 */
static __attribute__((noinline)) const uint32_t *fold(struct batch *b, size_t nth,
                                                      const uint32_t *word, const uint32_t *end)
{
    for (; b->nsummed < nth; b->nsummed++) {
        int32_t move = 0;
        for (unsigned i = 0; i < TR_PATH_MAX_STEPS; i++)
            move += (int32_t)tb_exit_sp_move(b->exits[b->nsummed][i]);
        b->sp += move;
    }
    uint64_t sp = b->sp;
    for (unsigned i = 0; i < TR_PATH_MAX_STEPS; i++, word++) {
        for (; word < end && *word == TB_EVENT_STACK; word += TB_EVENT_NWORDS)
            sp = tb_event_value(word);
        if (word == end || !tb_is_exit(*word))
            return NULL;
        sp += tb_exit_sp_move(*word);
        if (!tb_exit_can_hold(sp - b->sp))
            return NULL;
        b->folded[nth][i] = tb_exit_word(tb_exit_slot(*word), *word & TB_EXIT_TAKEN, sp - b->sp);
        b->sp = sp;
    }
    b->nsummed++;
    return word;
}

static __attribute__((noinline)) void gather(struct batch *b, const struct tb_recorder *r,
                                             size_t max_npaths, const uint32_t *word,
                                             const uint32_t *end)
{
    const struct tb_shortcuts *table = r->shortcuts;
    uint32_t previous = r->last_exit;
    size_t n = b->nsummed = b->nnew = 0;
    b->sp = r->sp;
    for (; n < max_npaths && end - word >= TR_PATH_MAX_STEPS; n++) {
        const uint32_t *exits = word;
        __builtin_prefetch(word + TB_PREFETCH_NWORDS);
        if (G_LIKELY(are_all_exits(word)))
            word += TR_PATH_MAX_STEPS;
        else if ((word = fold(b, n, word, end)))
            exits = b->folded[n];
        else
            break;
        b->exits[n] = exits;
        b->ends[n] = word;
        b->hashes[n] = tb_shortcut_hash(previous, exits);
        previous = exits[TR_PATH_MAX_STEPS - 1];
    }
    b->npaths = n;
    for (size_t i = 0; table->nshortcuts > CACHED_NSHORTCUTS && i < n; i++) {
        uint32_t place = table->buckets[b->hashes[i] & table->mask];
        for (unsigned k = 0; G_UNLIKELY(!place) && k < TR_PATH_MAX_STEPS; k++)
            __builtin_prefetch(&r->exits[tb_exit_slot(b->exits[i][k])]);
        const struct tb_shortcut *likely = (const void *)&table->arena[place];
        __builtin_prefetch(likely);
        __builtin_prefetch(&likely->pops_last_pushed);
    }
}

/* The frame that its returns leave on top, or NULL if any of its exits would not be regular. */
TB_INLINE struct tb_frame *frame_left(const struct tb_shortcut *s, const struct tb_stack *stack,
                                      struct tb_frame *top, uint64_t sp)
{
    for (unsigned i = 0; i < s->npopped; i++) {
        const struct tb_popped *popped = &s->frames[i].popped;
        if (G_UNLIKELY(top->sp < sp + popped->low || top->sp >= sp + popped->high ||
                       (top->return_vaddr & popped->known) != popped->entrance || !(--top)->shown))
            return NULL;
    }
    return G_LIKELY(top->sp >= sp + s->reach && top + s->npushed + 1 < stack->end) ? top : NULL;
}

TB_INLINE struct tb_frame *push_frames(const struct tb_shortcut *s, struct tb_frame *top,
                                       uint64_t sp)
{
    for (unsigned i = 0; i < s->npushed; i++) {
        const struct tb_pushed *pushed = &s->frames[s->npopped + i].pushed;
        *++top = (struct tb_frame){ sp + pushed->offset, pushed->return_vaddr, true,
                                    pushed->call_nbytes };
    }
    return top - s->pops_last_pushed;
}

/* A path enters the dictionary only as it runs, so the shortcut has to fit the stack. */
static __attribute__((noinline)) const struct tb_shortcut *learn(struct tb_recorder *r,
                                                                 struct batch *b, size_t nth,
                                                                 uint64_t approach,
                                                                 struct tb_frame *top, uint64_t sp)
{
    struct tr_path_key *key = &b->keys[b->nnew];
    struct tb_shortcut *made = tb_shortcut_make(r, b->exits[nth], approach, key->steps);
    if (!made || !frame_left(made, r->task->stack, top, sp))
        return NULL;
    key->context = (tr_step)approach;
    b->new[b->nnew++] = made;
    tb_shortcut_keep(r->shortcuts, made, b->hashes[nth]);
    return made;
}

TB_INLINE bool is_return(tr_step step)
{
    return tr_step_kind(step) == TR_STEP_BLOCK_RETURN;
}

/* Returns how many of its paths it took, and brings `approach` up to date. */
static __attribute__((noinline)) size_t take_batch(struct tb_recorder *r, struct batch *b,
                                                   uint64_t *next_approach, tr_item *items)
{
    struct tb_stack *stack = r->task->stack;
    struct tb_frame *top = stack->top;
    uint64_t sp = r->sp, count = r->count, approach = *next_approach;
    int64_t digest = r->task->digest;
    size_t i = 0;
    for (; i < b->npaths; i++) {
        const struct tb_shortcut *s =
            tb_shortcut_find(r->shortcuts, b->hashes[i], b->exits[i], approach, r->generation);
        if (G_UNLIKELY(!s) && !(s = learn(r, b, i, approach, top, sp)))
            break;
        if (s->npopped | s->npushed) {
            struct tb_frame *left = frame_left(s, stack, top, sp);
            if (G_UNLIKELY(!left))
                break;
            top = push_frames(s, left, sp);
            approach = tb_approach(s->last_step, top[1].return_vaddr & -is_return(s->last_step));
        } else {
            if (G_UNLIKELY(top->sp < sp + s->reach))
                break;
            approach = tb_approach(s->last_step, 0);
        }
        items[i] = s->item;
        b->taken[i] = s;
        sp += s->sp_move;
        count += s->ninsns;
        digest = tb_digest_after(digest, r->factors[s->ninsns], s->digest);
    }
    stack->top = top;
    r->count = count;
    r->sp = sp;
    r->task->digest = digest;
    *next_approach = approach;
    return i;
}

static void find_items(struct tb_recorder *r, const struct batch *b, tr_item *items, size_t ntaken)
{
    tr_item found[BATCH_NPATHS];
    tr_writer_find_paths(r->out.writer, b->keys, b->nnew, found);
    for (size_t i = 0; i < b->nnew; i++)
        b->new[i]->item = found[i];
    for (size_t i = 0; i < ntaken; i++)
        items[i] = b->taken[i]->item;
}

/* If a return came last, and may have led elsewhere than to its call, the slow path must look. */
static void check_last_return(struct tb_recorder *r, const uint32_t *word, const uint32_t *end)
{
    const struct tb_frame *popped = r->task->stack->top + 1;
    if (tb_comes_back(r->exits, popped, word, end))
        return;
    r->task->returning_to = popped->return_vaddr;
    r->slow_from = 0;
}

const uint32_t *tb_whole_paths_take(struct tb_recorder *r, struct tr_path_room room,
                                    const uint32_t *word, const uint32_t *end)
{
    size_t npaths = 0,
           max_npaths = MIN(room.npaths, (r->slow_from - r->count) / TB_PATH_MAX_NINSNS);
    uint64_t first_count = r->count, approach = 0;
    struct batch b;
    /* No offset may take the stack pointer round either end of its range. */
    while (r->sp + BATCH_MAX_SP_MOVE + INT16_MAX > 2 * (BATCH_MAX_SP_MOVE + INT16_MAX)) {
        tb_shortcuts_prepare(r->shortcuts, room.dictionary, BATCH_NPATHS);
        gather(&b, r, MIN(max_npaths - npaths, BATCH_NPATHS), word, end);
        if (!npaths && b.npaths)
            approach = tb_approach_to(room.context, &r->exits[tb_exit_slot(*b.exits[0])]);
        size_t ntaken = take_batch(r, &b, &approach, room.items + npaths);
        if (b.nnew)
            find_items(r, &b, room.items + npaths, ntaken);
        if (ntaken) {
            word = b.ends[ntaken - 1];
            r->last_exit = word[-1];
            npaths += ntaken;
        }
        if (ntaken < BATCH_NPATHS)
            break;
    }
    if (!npaths)
        return word;
    tr_writer_took_paths(r->out.writer, npaths, r->count - first_count, (tr_step)approach);
    if (is_return((tr_step)approach))
        check_last_return(r, word, end);
    return word;
}
