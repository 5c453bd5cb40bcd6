/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The recorder knows frames, but not which function a jump leads to. So what an outline leaves out
 * may have changed a frame's chain, and is judged here by the rules of stacks.c. A stack keeps its
 * lowest doubt, which ends with its frame or at a run that can leave the chain in one state only.
 */
#include "catch_up.h"

#include "frames.h"

struct progress {
    struct tf_stacks *stacks;
    const struct tr_tables *tables;
    uint32_t thread, chunk;
};

static void doubt(struct tf_frames *frames, enum tf_doubt_kind kind, uint32_t chunk)
{
    if (!frames->doubt.kind)
        frames->doubt = (struct tf_doubt){ kind, .chunk = chunk, .frame = frames->nbases,
                                           .had_no_chain = frames->stack.depth == frames->base };
    else if (frames->doubt.frame == frames->nbases)
        frames->doubt.kind = MAX(frames->doubt.kind, kind);
}

static const struct tf_home *home_of(const struct progress *p, tr_step block)
{
    const uint32_t *insns =
        tr_block_insns(p->tables, tr_block_at(p->tables, tr_step_operand(block)));
    return &p->stacks->functions->homes[insns[0]];
}

static const struct tf_function *function_at_depth(const struct progress *p, uint32_t depth)
{
    return tf_function_at(p->stacks->functions,
                          p->stacks->current->stack.activations[depth - 1].function);
}

/* Whether only its first instruction can change the chain. */
static bool is_simple(const struct progress *p, tr_step step)
{
    const struct tr_block *block = tr_block_at(p->tables, tr_step_operand(step));
    uint32_t last = tr_block_insns(p->tables, block)[block->length - 1];
    return !p->stacks->falls_through[tr_step_operand(step)] &&
           (p->stacks->current->nbases || tr_insn_at(p->tables, last)->kind != TR_INSN_RETURN);
}

/* Whether each of the runs carries on the top function, however it is reached. */
static bool all_stay(const struct progress *p, const tr_step *blocks, size_t nblocks)
{
    const struct tf_call_stack *stack = &p->stacks->current->stack;
    const struct tf_function *running = stack->depth ? function_at_depth(p, stack->depth) : NULL;
    if (!running || running->is_stub)
        return false;
    for (size_t i = 0; i < nblocks; i++) {
        const struct tf_home *home = home_of(p, blocks[i]);
        bool fallthroughs = home->is_loose && home->module == running->module &&
                            (home->function != TR_NONE || running->symbol == TR_NONE);
        if (!is_simple(p, blocks[i]) ||
            !(fallthroughs || home->function == tf_stack_top(stack)->function))
            return false;
    }
    return true;
}

/*
 * A function may visit nameless code, such as its own stripped cold part, and jump back into its
 * middle. Returns that function's depth, at most `depth`, if the runs do nothing else; or else 0.
 */
static uint32_t find_anchor(const struct progress *p, const tr_step *blocks, size_t nblocks,
                            uint32_t depth)
{
    const struct tf_frames *frames = p->stacks->current;
    uint32_t function = TR_NONE, module = home_of(p, blocks[0])->module;
    for (size_t i = 0; i < nblocks; i++) {
        const struct tf_home *home = home_of(p, blocks[i]);
        if (!home->is_loose && function == TR_NONE)
            function = home->function;
        if (!is_simple(p, blocks[i]) || home->module != module ||
            (!home->is_loose && (home->is_start || home->function != function)))
            return 0;
    }
    for (; depth > frames->base; depth--) {
        const struct tf_activation *activation = &frames->stack.activations[depth - 1];
        if (activation->is_transit || function_at_depth(p, depth)->module != module)
            return 0;
        if (function == TR_NONE ? !activation->is_repeat : activation->function == function)
            return activation->is_repeat ? 0 : depth;
    }
    return 0;
}

/* The top frame ran these in an order that is not known. */
static void judge(struct progress *p, const tr_step *blocks, size_t nblocks)
{
    struct tf_frames *frames = p->stacks->current;
    struct tf_doubt *known = &frames->doubt;
    if (known->kind == TF_DOUBTS_CHAIN || (known->kind && known->frame < frames->nbases))
        return;
    if (known->kind < TF_DOUBTS_VISITS && all_stay(p, blocks, nblocks)) {
        doubt(frames, TF_DOUBTS_LAST, p->chunk);
        return;
    }
    uint32_t anchor = find_anchor(
        p, blocks, nblocks, known->kind == TF_DOUBTS_VISITS ? known->anchor : frames->stack.depth);
    doubt(frames, anchor ? TF_DOUBTS_VISITS : TF_DOUBTS_CHAIN, p->chunk);
    known->anchor = anchor;
}

static void settle(struct progress *p, tr_step block)
{
    struct tf_doubt *known = &p->stacks->current->doubt;
    if (!known->kind || known->frame < p->stacks->current->nbases)
        return;
    judge(p, &block, 1);
    if (known->kind == TF_DOUBTS_LAST ||
        (known->kind == TF_DOUBTS_VISITS && !home_of(p, block)->is_loose))
        known->kind = TF_DOUBTS_NOTHING;
}

/* What ran in a frame without a chain of its own may have carried on the caller. */
static void pop(struct progress *p)
{
    struct tf_frames *frames = p->stacks->current;
    bool had_no_chain = frames->stack.depth == frames->base;
    uint32_t chunk = p->chunk;
    if (frames->doubt.kind && frames->doubt.frame == frames->nbases) {
        had_no_chain = frames->doubt.had_no_chain;
        chunk = frames->doubt.chunk;
        frames->doubt.kind = TF_DOUBTS_NOTHING;
    }
    tf_frames_pop(p->stacks, 1);
    if (had_no_chain && frames->stack.depth)
        doubt(frames, TF_DOUBTS_LAST, chunk);
}

static void leave(struct progress *p, uint32_t nframes)
{
    struct tf_frames *frames = p->stacks->current;
    for (nframes = MIN(nframes, frames->nbases + 1); nframes; nframes--)
        pop(p);
    frames->arrival = TF_ARRIVED_SOMEHOW;
}

static void play(struct progress *p, struct tf_walk_event *event)
{
    tf_stacks_begin(p->stacks, event);
    if (!tf_stacks_end(p->stacks, event))
        p->stacks->is_lost = true;
}

static void play_block(struct progress *p, tr_step step)
{
    const struct tr_block *block = tr_block_at(p->tables, tr_step_operand(step));
    struct tf_walk_event event = { .thread = p->thread, .insns = tr_block_insns(p->tables, block) };
    settle(p, step);
    while (event.offset < block->length) {
        event.step = step;
        event.ninsns = block->length - event.offset;
        event.ninsns = tf_stacks_span(p->stacks, &event);
        if (event.offset + event.ninsns < block->length)
            event.step = tr_step_make(TR_STEP_BLOCK, tr_step_operand(step));
        play(p, &event);
        event.offset += event.ninsns;
        event.insns += event.ninsns;
    }
}

/* Returns how many steps it took. */
static size_t take(struct progress *p, const tr_step *steps, size_t nsteps)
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
        play_block(p, steps[0]);
    } else {
        /* What a handler ran was left out, which is wrong if there was none. */
        p->stacks->is_lost |= kind == TR_STEP_SIGRETURN && !p->stacks->current->interrupted;
        play(p, &(struct tf_walk_event){
                    .step = steps[0], .thread = p->thread, .ninsns = kind == TR_STEP_GAP });
    }
    return n;
}

void tf_catch_up(struct tf_stacks *stacks, const struct tf_selection *selection,
                 const struct tr_outline *outline, uint32_t chunk)
{
    struct progress p = { stacks, stacks->functions->tables, .chunk = chunk };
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
        for (const struct tf_frames *each = stacks->threads[thread]; each; each = each->interrupted)
            if (each->doubt.kind)
                chunk = MIN(chunk, each->doubt.chunk);
    return chunk;
}
