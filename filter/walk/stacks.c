/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A frame holds a chain of activations: the function that was called, then those that it reached
 * by tail calls. A PLT stub, and the dynamic linker's resolver after it, are in transit: each
 * gives way to what it jumps to, which so has the real caller.
 */
#include "frames.h"

#define MAX_HANDLERS 256
#define PUSH_IMMEDIATE 0x68
#define BINDING_MAX_LENGTH 3 /* endbr, push, jmp */

static struct tf_activation *top_of(const struct tf_frames *frames)
{
    return (struct tf_activation *)tf_stack_top(&frames->stack);
}

static struct tf_activation *top_of_chain(const struct tf_frames *frames)
{
    return frames->stack.depth > frames->base ? top_of(frames) : NULL;
}

/* The depth at which the top frame's chain has `function`, or 0. */
static uint32_t depth_in_chain(struct tf_stacks *stacks, uint32_t function)
{
    const struct tf_frames *frames = stacks->current;
    if (tf_frames_is_active(stacks, function))
        for (uint32_t depth = frames->stack.depth; depth > frames->base; depth--)
            if (frames->stack.activations[depth - 1].function == function)
                return depth;
    return 0;
}

/* A PLT reaches the resolver through two pieces of code that each push a word and jump. */
static bool is_lazy_binding(const struct tr_tables *tables, const struct tf_walk_event *event)
{
    const struct tr_block *block = tr_block_at(tables, tr_step_operand(event->step));
    if (block->length < 2 || block->length > BINDING_MAX_LENGTH)
        return false;
    const uint32_t *last = tr_block_insns(tables, block) + block->length - 1;
    const uint8_t *push = tr_insn_at(tables, last[-1])->bytes;
    uint8_t kind = tr_insn_at(tables, *last)->kind;
    bool pushes_memory = push[0] == 0xff && (push[1] >> 3 & 7) == 6;
    return (kind == TR_INSN_JUMP && push[0] == PUSH_IMMEDIATE) ||
           (kind == TR_INSN_JUMP_INDIRECT && pushes_memory);
}

/* Whether an instruction that no call led to carries on the function that was running. */
static bool continues(const struct tf_stacks *stacks, const struct tf_activation *top,
                      const struct tf_home *home, const struct tf_walk_event *event)
{
    if (home->function == top->function)
        return true;
    const struct tf_function *running = tf_function_at(stacks->functions, top->function);
    if (home->module != running->module)
        return false;
    if (running->is_stub)
        return is_lazy_binding(stacks->functions->tables, event);
    if (!home->is_loose || event->offset)
        return home->is_loose;
    /* A symbol says where its function ends, so a jump from there to nameless code leaves it. */
    return home->function != TR_NONE || running->symbol == TR_NONE ||
           stacks->current->arrival != TF_ARRIVED_BY_JUMP ||
           stacks->functions->homes[top->last].function == TR_NONE;
}

static uint32_t function_entered_at(struct tf_stacks *stacks, uint32_t insn)
{
    uint32_t function = stacks->functions->homes[insn].function;
    return function == TR_NONE ? tf_functions_starting_at(stacks->functions, insn) : function;
}

/* Code calls into itself to learn its address, or to make a jump out of a return. */
static bool is_inner_call(const struct tf_stacks *stacks, const struct tf_activation *top,
                          uint32_t insn)
{
    const struct tr_tables *tables = stacks->functions->tables;
    const struct tf_home *home = &stacks->functions->homes[insn];
    if (!top || stacks->current->arrival != TF_ARRIVED_BY_CALL ||
        (home->is_start && !home->is_loose))
        return false;
    const struct tr_insn *site = tr_insn_at(tables, top->last);
    return site->vaddr + site->nbytes == tr_insn_at(tables, insn)->vaddr ||
           (home->function == top->function && !home->is_start);
}

/* These three return whether a call is to be counted, which `stacks->call` then describes. */
static bool take_call(struct tf_stacks *stacks, uint32_t insn)
{
    const struct tf_home *home = &stacks->functions->homes[insn];
    const struct tf_activation *top = top_of(stacks->current);
    if (is_inner_call(stacks, top, insn))
        return false;
    stacks->call = tf_call_from(top);
    tf_frames_activate(stacks, function_entered_at(stacks, insn), stacks->call);
    return stacks->current->arrival == TF_ARRIVED_BY_CALL || home->is_start ||
           home->function == TR_NONE;
}

/* A chain holds each function once, and at most one repeat on top, so a loop cannot grow it. */
static bool take_tail_call(struct tf_stacks *stacks, uint32_t function)
{
    struct tf_frames *frames = stacks->current;
    const struct tf_activation *top = top_of_chain(frames);
    bool is_resolver = top && top->is_binding;
    stacks->call = top && top->is_transit ? top->call : tf_call_from(top_of(frames));
    if (top && (top->is_transit || top->is_repeat))
        tf_frames_unwind(stacks, frames->stack.depth - 1);

    uint32_t depth = depth_in_chain(stacks, function);
    if (!depth || depth < frames->stack.depth) {
        struct tf_activation *callee = tf_frames_activate(stacks, function, stacks->call);
        callee->is_repeat = depth > 0;
        callee->is_transit |= is_resolver;
    }
    return true;
}

static bool take_transfer(struct tf_stacks *stacks, uint32_t insn)
{
    struct tf_frames *frames = stacks->current;
    const struct tf_home *home = &stacks->functions->homes[insn];
    const struct tf_activation *top = top_of_chain(frames);
    if (home->is_start || (top && top->is_transit))
        return take_tail_call(stacks, function_entered_at(stacks, insn));

    uint32_t depth = home->function == TR_NONE ? 0 : depth_in_chain(stacks, home->function);
    if (!depth && frames->arrival == TF_ARRIVED_BY_JUMP)
        return take_tail_call(stacks, function_entered_at(stacks, insn));

    /* Control is back in the middle of a function, which the trace may not have seen start. */
    tf_frames_unwind(stacks, depth ? depth : frames->base);
    if (!depth)
        tf_frames_activate(stacks,
                           home->function == TR_NONE
                               ? tf_functions_of_module(stacks->functions, home->module)
                               : home->function,
                           tf_call_from(top_of(frames)));
    return false;
}

static uint8_t kind_of(const struct tf_stacks *stacks, uint32_t insn)
{
    return tr_insn_at(stacks->functions->tables, insn)->kind;
}

/* Whether nameless code carries on a named function depends on what came before, so not then. */
static void remember_stay(struct tf_stacks *stacks, uint32_t function,
                          const struct tf_walk_event *event)
{
    const struct tf_functions *functions = stacks->functions;
    uint32_t block = tr_step_operand(event->step);
    if (tr_step_kind(event->step) <= TR_STEP_BLOCK_TAKEN &&
        event->ninsns == tr_block_at(functions->tables, block)->length &&
        kind_of(stacks, event->insns[event->ninsns - 1]) != TR_INSN_RETURN &&
        (functions->homes[event->insns[0]].function != TR_NONE ||
         tf_function_at(functions, function)->symbol == TR_NONE))
        stacks->stays_in[block] = function;
}

static void begin_block(struct tf_stacks *stacks, struct tf_walk_event *event)
{
    struct tf_frames *frames = stacks->current;
    uint32_t insn = event->insns[0];
    struct tf_activation *top = top_of(frames);
    bool called = false;
    if (frames->arrival >= TF_ARRIVED_BY_CALL)
        called = take_call(stacks, insn);
    else if (!top || !continues(stacks, top, &stacks->functions->homes[insn], event))
        called = take_transfer(stacks, insn);
    else if (tf_function_at(stacks->functions, top->function)->is_stub)
        top->is_binding |= is_lazy_binding(stacks->functions->tables, event);
    else
        remember_stay(stacks, top->function, event);
    event->function = top_of(frames)->function;
    event->call = called ? &stacks->call : NULL;
}

static void begin_gap(struct tf_stacks *stacks, struct tf_walk_event *event)
{
    struct tf_frames *frames = stacks->current;
    struct tf_activation *top = top_of(frames);
    bool called =
        frames->arrival == TF_ARRIVED_BY_CALL ||
        (frames->arrival == TF_ARRIVED_BY_JUMP && kind_of(stacks, top->last) >= TR_INSN_BRANCH &&
         kind_of(stacks, top->last) <= TR_INSN_JUMP_INDIRECT);
    if (top)
        top->is_binding = false; /* the resolver is unlogged */
    stacks->call = tf_call_from(top);
    event->function = TF_UNLOGGED;
    event->call = called ? &stacks->call : NULL;
    frames->arrival =
        frames->arrival >= TF_ARRIVED_BY_CALL ? TF_ARRIVED_BY_UNSEEN_CALL : TF_ARRIVED_SOMEHOW;
}

bool tf_stacks_begin(struct tf_stacks *stacks, struct tf_walk_event *event)
{
    if (event->insns) {
        begin_block(stacks, event);
    } else if (event->ninsns) {
        begin_gap(stacks, event);
    } else if (tr_step_kind(event->step) == TR_STEP_THREAD) {
        stacks->current = stacks->threads[event->thread];
        if (!stacks->current)
            tf_frames_start(stacks, event->thread);
    }
    event->stack = &stacks->current->stack;
    const struct tf_activation *top = top_of(stacks->current);
    return top && top->is_wanted;
}

static void end_block(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    struct tf_frames *frames = stacks->current;
    enum tr_step_kind kind = tr_step_kind(event->step);
    uint32_t last = top_of(frames)->last = event->insns[event->ninsns - 1];
    if (kind == TR_STEP_BLOCK_CALL) {
        tf_frames_push(stacks);
        frames->arrival = TF_ARRIVED_BY_CALL;
    } else if (kind == TR_STEP_BLOCK_RETURN ||
               (!frames->nbases && kind_of(stacks, last) == TR_INSN_RETURN)) {
        tf_frames_pop(stacks, 1);
        frames->arrival = TF_ARRIVED_SOMEHOW;
    } else {
        frames->arrival = TF_ARRIVED_BY_JUMP;
    }
}

static void start_handler(struct tf_stacks *stacks, uint32_t thread)
{
    if (stacks->current->nhandlers == MAX_HANDLERS)
        tf_frames_finish(stacks);
    tf_frames_start(stacks, thread);
    stacks->current->arrival = TF_ARRIVED_BY_UNSEEN_CALL;
}

static void end_other(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    uint32_t operand = tr_step_operand(event->step);
    switch (tr_step_kind(event->step)) {
    case TR_STEP_ENTER:
        tf_frames_push(stacks);
        stacks->current->arrival = TF_ARRIVED_BY_UNSEEN_CALL;
        return;
    case TR_STEP_SIGNAL:
        start_handler(stacks, event->thread);
        return;
    case TR_STEP_LEAVE:
        tf_frames_pop(stacks, operand);
        break;
    case TR_STEP_SIGRETURN:
        if (stacks->current->interrupted)
            tf_frames_finish(stacks);
        if (operand)
            return;
        break;
    case TR_STEP_EXEC:
        while (stacks->current)
            tf_frames_finish(stacks);
        tf_frames_start(stacks, event->thread);
        break;
    case TR_STEP_DIVERT:
        break;
    default:
        return;
    }
    stacks->current->arrival = TF_ARRIVED_SOMEHOW;
}

bool tf_stacks_end(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    if (event->selected)
        stacks->current->stack.clock += event->ninsns;
    if (event->insns)
        end_block(stacks, event);
    else
        end_other(stacks, event);
    return stacks->nframes <= TF_MAX_FRAMES;
}

static uint32_t span_of(const struct tf_home *homes, const uint32_t *insns, uint32_t ninsns)
{
    for (uint32_t i = 1; i < ninsns; i++)
        if (!homes[insns[i]].is_loose && homes[insns[i]].function != homes[insns[i - 1]].function)
            return i;
    return ninsns;
}

uint32_t tf_stacks_span(const struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    if (!stacks->falls_through[tr_step_operand(event->step)])
        return event->ninsns;
    return span_of(stacks->functions->homes, event->insns, event->ninsns);
}

struct tf_stacks *tf_stacks_new(struct tf_functions *functions, const bool *wanted,
                                const struct tf_observer *observer, const uint64_t *retired)
{
    const struct tr_tables *tables = functions->tables;
    struct tf_stacks *stacks = g_new(struct tf_stacks, 1);
    *stacks = (struct tf_stacks){ functions,
                                  wanted,
                                  observer,
                                  retired,
                                  .threads = g_new0(struct tf_frames *, tables->threads->len),
                                  .falls_through = g_new(bool, tables->blocks->len),
                                  .stays_in = g_new0(uint32_t, tables->blocks->len) };
    tf_frames_init_census(stacks);
    for (uint32_t number = 0; number < tables->blocks->len; number++) {
        const struct tr_block *block = tr_block_at(tables, number);
        stacks->falls_through[number] =
            span_of(functions->homes, tr_block_insns(tables, block), block->length) < block->length;
    }
    return stacks;
}

void tf_stacks_free(struct tf_stacks *stacks)
{
    if (!stacks)
        return;
    for (uint32_t thread = 0; thread < stacks->functions->tables->threads->len; thread++)
        for (stacks->current = stacks->threads[thread]; stacks->current;)
            tf_frames_finish(stacks);
    tr_pairs_clear(&stacks->ids);
    tr_pairs_clear(&stacks->census);
    g_free(stacks->falls_through);
    g_free(stacks->stays_in);
    g_free(stacks->threads);
    g_free(stacks);
}
