/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An outline keeps the physical frames right, but leaves out blocks that may have made tail calls,
 * and so changed a chain (see stacks.c). What is then unsure is a doubt. A stack keeps only its
 * lowest doubt, which ends with its physical frame, or at a block after which the chain can be in
 * one state only.
 */
#include "catch_up.h"

#include "frames.h"

struct catch_up {
    struct tf_stacks *stacks;
    const struct tr_tables *tables;
    uint32_t thread, chunk;
};

static void doubt(struct tf_stack_state *state, enum tf_doubt_kind kind, uint32_t chunk)
{
    if (!state->doubt.kind)
        state->doubt = (struct tf_doubt){ kind, .chunk = chunk, .nbases = state->nbases,
                                          .had_no_chain = state->stack.depth == state->base };
    else if (state->doubt.nbases == state->nbases)
        state->doubt.kind = MAX(state->doubt.kind, kind);
}

static const struct tf_owner *owner_of(const struct catch_up *p, tr_step block)
{
    const uint32_t *insns =
        tr_block_insns(p->tables, tr_block_at(p->tables, tr_step_operand(block)));
    return &p->stacks->functions->owners[insns[0]];
}

static const struct tf_function *function_at_depth(const struct catch_up *p, uint32_t depth)
{
    return tf_function_at(p->stacks->functions,
                          p->stacks->current->stack.frames[depth - 1].function);
}

/* Whether only the block's first instruction can change the chain. */
static bool is_simple(const struct catch_up *p, tr_step step)
{
    const struct tr_block *block = tr_block_at(p->tables, tr_step_operand(step));
    uint32_t last = tr_block_insns(p->tables, block)[block->length - 1];
    return !p->stacks->crosses[tr_step_operand(step)] &&
           (p->stacks->current->nbases || tr_insn_at(p->tables, last)->kind != TR_INSN_RETURN);
}

/* Whether each of the blocks carries on the top function, however it is reached. */
static bool all_stay(const struct catch_up *p, const tr_step *blocks, size_t nblocks)
{
    const struct tf_call_stack *stack = &p->stacks->current->stack;
    const struct tf_function *running = stack->depth ? function_at_depth(p, stack->depth) : NULL;
    if (!running || running->is_stub)
        return false;
    for (size_t i = 0; i < nblocks; i++) {
        const struct tf_owner *owner = owner_of(p, blocks[i]);
        bool continues = owner->is_fragment && owner->module == running->module &&
                         (owner->function != TR_NONE || running->symbol == TR_NONE);
        if (!is_simple(p, blocks[i]) ||
            !(continues || owner->function == tf_stack_top(stack)->function))
            return false;
    }
    return true;
}

/*
 * A function may visit nameless code, such as its own stripped cold part, and jump back into its
 * middle. Returns that function's depth, at most `depth`, if the blocks do nothing else; or else 0.
 */
static uint32_t find_anchor(const struct catch_up *p, const tr_step *blocks, size_t nblocks,
                            uint32_t depth)
{
    const struct tf_stack_state *state = p->stacks->current;
    uint32_t function = TR_NONE, module = owner_of(p, blocks[0])->module;
    for (size_t i = 0; i < nblocks; i++) {
        const struct tf_owner *owner = owner_of(p, blocks[i]);
        if (!owner->is_fragment && function == TR_NONE)
            function = owner->function;
        if (!is_simple(p, blocks[i]) || owner->module != module ||
            (!owner->is_fragment && (owner->is_start || owner->function != function)))
            return 0;
    }
    for (; depth > state->base; depth--) {
        const struct tf_frame *frame = &state->stack.frames[depth - 1];
        if (frame->is_trampoline || function_at_depth(p, depth)->module != module)
            return 0;
        if (function == TR_NONE ? !frame->is_repeat : frame->function == function)
            return frame->is_repeat ? 0 : depth;
    }
    return 0;
}

/* The top physical frame ran these blocks in an order that is not known. */
static void judge(struct catch_up *p, const tr_step *blocks, size_t nblocks)
{
    struct tf_stack_state *state = p->stacks->current;
    struct tf_doubt *known = &state->doubt;
    if (known->kind == TF_DOUBTS_CHAIN || (known->kind && known->nbases < state->nbases))
        return;
    if (known->kind < TF_DOUBTS_VISITS && all_stay(p, blocks, nblocks)) {
        doubt(state, TF_DOUBTS_LAST, p->chunk);
        return;
    }
    uint32_t anchor = find_anchor(
        p, blocks, nblocks, known->kind == TF_DOUBTS_VISITS ? known->anchor : state->stack.depth);
    doubt(state, anchor ? TF_DOUBTS_VISITS : TF_DOUBTS_CHAIN, p->chunk);
    known->anchor = anchor;
}

/* Ends the doubt if the chain can be in only one state after this block. */
static void settle(struct catch_up *p, tr_step block)
{
    struct tf_doubt *known = &p->stacks->current->doubt;
    if (!known->kind || known->nbases < p->stacks->current->nbases)
        return;
    judge(p, &block, 1);
    if (known->kind == TF_DOUBTS_LAST ||
        (known->kind == TF_DOUBTS_VISITS && !owner_of(p, block)->is_fragment))
        known->kind = TF_DOUBTS_NOTHING;
}

/* What ran in a physical frame without a chain of its own may have carried on the caller. */
static void pop(struct catch_up *p)
{
    struct tf_stack_state *state = p->stacks->current;
    bool had_no_chain = state->stack.depth == state->base;
    uint32_t chunk = p->chunk;
    if (state->doubt.kind && state->doubt.nbases == state->nbases) {
        had_no_chain = state->doubt.had_no_chain;
        chunk = state->doubt.chunk;
        state->doubt.kind = TF_DOUBTS_NOTHING;
    }
    tf_frames_pop_physical(p->stacks, 1);
    if (had_no_chain && state->stack.depth)
        doubt(state, TF_DOUBTS_LAST, chunk);
}

static void leave(struct catch_up *p, uint32_t nphysical)
{
    struct tf_stack_state *state = p->stacks->current;
    for (nphysical = MIN(nphysical, state->nbases + 1); nphysical; nphysical--)
        pop(p);
    state->transfer = TF_TRANSFER_OTHER;
}

static void apply(struct catch_up *p, struct tf_walk_event *event)
{
    tf_stacks_begin(p->stacks, event);
    if (!tf_stacks_end(p->stacks, event))
        p->stacks->is_lost = true;
}

static void apply_block(struct catch_up *p, tr_step step)
{
    const struct tr_block *block = tr_block_at(p->tables, tr_step_operand(step));
    struct tf_walk_event event = { .thread = p->thread, .insns = tr_block_insns(p->tables, block) };
    settle(p, step);
    while (event.offset < block->length) {
        event.step = step;
        event.ninsns = block->length - event.offset;
        event.ninsns = tf_stacks_prefix(p->stacks, &event);
        if (event.offset + event.ninsns < block->length)
            event.step = tr_step_make(TR_STEP_BLOCK, tr_step_operand(step));
        apply(p, &event);
        event.offset += event.ninsns;
        event.insns += event.ninsns;
    }
}

/* Returns how many steps it took. */
static size_t take(struct catch_up *p, const tr_step *steps, size_t nsteps)
{
    enum tr_step_kind kind = tr_step_kind(steps[0]);
    size_t n = 1;
    if (kind == TR_STEP_AMONG) {
        while (n < nsteps && tr_step_kind(steps[n]) == TR_STEP_AMONG)
            n++;
        judge(p, steps, n);
    } else if (kind == TR_STEP_LEAVE) {
        leave(p, tr_step_operand(steps[0]));
    } else if (tr_step_is_block(steps[0])) {
        apply_block(p, steps[0]);
    } else {
        /* The outline left out what the signal handler ran, which is wrong if none was running. */
        p->stacks->is_lost |= kind == TR_STEP_SIGRETURN && !p->stacks->current->interrupted;
        apply(p, &(struct tf_walk_event){
                     .step = steps[0], .thread = p->thread, .ninsns = kind == TR_STEP_GAP });
    }
    return n;
}

void tf_catch_up(struct tf_stacks *stacks, const struct tf_selection *selection,
                 const struct tr_outline *outline, uint32_t chunk)
{
    struct catch_up p = { stacks, stacks->functions->tables, .chunk = chunk };
    const tr_step *steps = (const void *)outline->steps->data;
    for (size_t i = 0, nsteps = outline->steps->len; i < nsteps && !stacks->is_lost;) {
        if (tr_step_kind(steps[i]) == TR_STEP_THREAD)
            p.thread = tr_step_operand(steps[i]);
        i += tf_selection_has_thread(selection, p.tables, p.thread)
                 ? take(&p, steps + i, nsteps - i)
                 : 1;
    }
}

uint32_t tf_catch_up_doubt(const struct tf_stacks *stacks)
{
    uint32_t chunk = stacks->is_lost ? 0 : TR_NONE;
    for (uint32_t thread = 0; thread < stacks->functions->tables->threads->len; thread++)
        for (const struct tf_stack_state *each = stacks->threads[thread]; each;
             each = each->interrupted)
            if (each->doubt.kind)
                chunk = MIN(chunk, each->doubt.chunk);
    return chunk;
}
