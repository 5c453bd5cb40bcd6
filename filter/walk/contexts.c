/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "contexts.h"

#include <string.h>

#include "common/hash.h"
#include "frames.h"

#define FIRST_NSLOTS 1024
#define ORDINAL_MASK (2 * TF_MAX_CONTEXTS - 1)

/* Contexts and states share a table, and neither can pass for the other: see `is_state`. */
union row {
    struct {
        uint32_t is_state : 1, is_trampoline : 1, is_binding : 1, is_repeat : 1, level : 28;
        uint32_t parent; /* a context, or TR_NONE */
        uint32_t function, last;
        struct tf_call call;
    } context;
    struct {
        uint32_t is_state : 1, transfer : 3, level : 28;
        uint32_t top; /* a context, or TR_NONE */
        uint32_t depth, flags;
        uint64_t observers;
    } state;
    uint64_t words[3];
};

struct tf_contexts {
    struct tf_stacks *stacks;
    bool keeps_sites;
    uint32_t epoch;
    uint64_t seed;
    union row *rows;
    uint32_t
        *slots; /* 0, or a row's number plus 1 under bits of its hash, which spare most loads */
    uint32_t nrows, nslots;
    GArray *missing; /* uint32_t: the contexts that a restoration must start, the top first */
};

static uint64_t hash_of(const struct tf_contexts *contexts, const union row *row)
{
    uint64_t hash = contexts->seed;
    for (size_t i = 0; i < G_N_ELEMENTS(row->words); i++)
        hash = tr_hash_mix(hash, row->words[i]);
    return hash;
}

static uint32_t slot_value(uint64_t hash, uint32_t ordinal)
{
    return (hash >> 32 & ~ORDINAL_MASK) | ordinal;
}

/* The row's slot, or the free one where it would go. */
static uint32_t *slot_of(const struct tf_contexts *contexts, const union row *row, uint64_t hash)
{
    for (uint64_t i = hash;; i++) {
        uint32_t *slot = &contexts->slots[i & (contexts->nslots - 1)],
                 ordinal = *slot & ORDINAL_MASK;
        if (!ordinal ||
            (*slot == slot_value(hash, ordinal) &&
             memcmp(contexts->rows[ordinal - 1].words, row->words, sizeof row->words) == 0))
            return slot;
    }
}

static void resize(struct tf_contexts *contexts, uint32_t nslots)
{
    g_free(contexts->slots);
    contexts->nslots = nslots;
    contexts->slots = g_new0(uint32_t, nslots);
    contexts->rows = g_renew(union row, contexts->rows, nslots / 2);
    for (uint32_t i = 0; i < contexts->nrows; i++) {
        uint64_t hash = hash_of(contexts, &contexts->rows[i]);
        *slot_of(contexts, &contexts->rows[i], hash) = slot_value(hash, i + 1);
    }
}

static uint32_t intern(struct tf_contexts *contexts, const union row *row)
{
    if (contexts->nrows == contexts->nslots / 2)
        resize(contexts, 4 * contexts->nslots);
    uint64_t hash = hash_of(contexts, row);
    uint32_t *slot = slot_of(contexts, row, hash);
    if (!*slot) {
        contexts->rows[contexts->nrows++] = *row;
        *slot = slot_value(hash, contexts->nrows);
    }
    return (*slot & ORDINAL_MASK) - 1;
}

struct tf_contexts *tf_contexts_new(struct tf_stacks *stacks, bool keeps_sites)
{
    struct tf_contexts *contexts = g_new(struct tf_contexts, 1);
    *contexts = (struct tf_contexts){ stacks, keeps_sites, .seed = tr_hash_new_seed(),
                                      .missing = g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
    resize(contexts, FIRST_NSLOTS);
    return contexts;
}

void tf_contexts_free(struct tf_contexts *contexts)
{
    g_array_unref(contexts->missing);
    g_free(contexts->slots);
    g_free(contexts->rows);
    g_free(contexts);
}

void tf_contexts_forget(struct tf_contexts *contexts)
{
    contexts->epoch++;
    contexts->nrows = 0;
    memset(contexts->slots, 0, contexts->nslots * sizeof *contexts->slots);
}

uint32_t tf_contexts_limit(const struct tf_contexts *contexts)
{
    return contexts->nrows;
}

static struct tf_stack_state *current_stack(const struct tf_contexts *contexts)
{
    struct tf_stack_state *state = contexts->stacks->current;
    if (state->epoch != contexts->epoch)
        state->nsettled = 0;
    state->epoch = contexts->epoch;
    return state;
}

/*
 * Each site that is kept multiplies the contexts of a recursion. One in a wanted inlined copy
 * decides what is selected, whatever the observer reads, unless its frame is wanted anyway.
 */
static uint32_t kept_site(const struct tf_contexts *contexts, uint32_t insn, bool is_in_wanted)
{
    const uint32_t *like_sites = contexts->stacks->observer->like_sites;
    if (contexts->keeps_sites)
        return like_sites && insn != TR_NONE ? like_sites[insn] : insn;
    return !is_in_wanted && tf_frames_wants_insn(contexts->stacks, insn) ? insn : TR_NONE;
}

static union row row_of(const struct tf_contexts *contexts, const struct tf_frame *frame,
                        uint32_t parent, bool keeps_last)
{
    uint32_t last = keeps_last ? frame->last : kept_site(contexts, frame->last, frame->is_wanted);
    uint32_t site = kept_site(contexts, frame->call.site, frame->has_wanted_caller);
    return (union row){ .context = {
                            .is_trampoline = frame->is_trampoline,
                            .is_binding = frame->is_binding,
                            .is_repeat = frame->is_repeat,
                            .level = frame->level,
                            .parent = parent,
                            .function = frame->function,
                            .last = last,
                            .call = { frame->call.caller, site },
                        } };
}

static void save_stack(struct tf_contexts *contexts, union row *saved)
{
    struct tf_stack_state *state = current_stack(contexts);
    struct tf_frame *frames = state->stack.frames;
    uint32_t depth = state->stack.depth;
    /* The next step looks at the last instruction only if it came straight from there. */
    bool needs_last = state->transfer == TF_TRANSFER_JUMP || state->transfer == TF_TRANSFER_CALL;
    for (uint32_t i = state->nsettled; i < depth; i++) {
        union row row = row_of(contexts, &frames[i], i ? frames[i - 1].context : TR_NONE,
                               needs_last && i + 1 == depth);
        saved->state.top = frames[i].context = intern(contexts, &row);
    }
    state->nsettled = depth ? depth - 1 : 0;
    saved->state.depth = depth;
    saved->state.level = state->level;
    saved->state.transfer = state->transfer;
}

uint32_t tf_contexts_save(struct tf_contexts *contexts, struct tf_state_extras extras)
{
    union row row = { .state = { .is_state = true,
                                 .top = TR_NONE,
                                 .flags = extras.flags,
                                 .observers = extras.observers } };
    if (contexts->stacks)
        save_stack(contexts, &row);
    return intern(contexts, &row);
}

static struct tf_frame frame_of(const union row *row)
{
    return (struct tf_frame){ .function = row->context.function,
                              .call = row->context.call,
                              .last = row->context.last,
                              .is_trampoline = row->context.is_trampoline,
                              .is_binding = row->context.is_binding,
                              .is_repeat = row->context.is_repeat,
                              .level = row->context.level };
}

/* Whether a frame has the same callers and start as a context, so that it need not start again. */
static bool can_go_on_as(const struct tf_contexts *contexts, const struct tf_frame *frame,
                         const union row *row)
{
    struct tf_frame moved = *frame;
    moved.last = row->context.last;
    union row own = row_of(contexts, &moved, row->context.parent, true);
    return memcmp(own.words, row->words, sizeof own.words) == 0;
}

static void restore_stack(struct tf_contexts *contexts, const union row *saved)
{
    struct tf_stacks *stacks = contexts->stacks;
    struct tf_stack_state *state = current_stack(contexts);
    uint32_t depth = saved->state.depth, nmissing = 0;
    uint32_t *missing = (uint32_t *)g_array_set_size(contexts->missing, depth)->data;
    for (uint32_t context = saved->state.top; depth; depth--) {
        if (nmissing && depth <= state->nsettled &&
            state->stack.frames[depth - 1].context == context)
            break;
        missing[nmissing++] = context;
        context = contexts->rows[context].context.parent;
    }
    if (nmissing && depth < state->stack.depth &&
        can_go_on_as(contexts, &state->stack.frames[depth],
                     &contexts->rows[missing[nmissing - 1]])) {
        struct tf_frame *frame = &state->stack.frames[depth++];
        frame->context = missing[--nmissing];
        frame->last = contexts->rows[frame->context].context.last;
    }
    tf_frames_unwind(stacks, depth);
    while (nmissing--) {
        struct tf_frame frame = frame_of(&contexts->rows[missing[nmissing]]);
        frame.context = missing[nmissing];
        tf_frames_push_copy(stacks, &frame);
    }
    state->nsettled = saved->state.depth ? saved->state.depth - 1 : 0;
    state->transfer = saved->state.transfer;
    tf_frames_set_level(stacks, saved->state.level);
}

struct tf_state_extras tf_contexts_restore(struct tf_contexts *contexts, uint32_t number)
{
    const union row *row = &contexts->rows[number];
    if (contexts->stacks)
        restore_stack(contexts, row);
    return (struct tf_state_extras){ row->state.observers, row->state.flags };
}
