/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A physical frame is the trace's: a call pushes it and a return pops it. It holds a chain of
 * frames: the function that was called, then those that it reached by tail calls. A PLT stub, and
 * the dynamic linker's resolver after it, are trampolines: what they jump to replaces their frame,
 * and so has the real caller.
 */
#include "frames.h"
#include "switches.h"

#define MAX_HANDLERS 256
#define PUSH_IMMEDIATE 0x68
#define BINDING_MAX_LENGTH 5 /* mold's for 32 bits: endbr, push, lea, push, jmp */

static struct tf_frame *top_of(const struct tf_stack_state *state)
{
    return (struct tf_frame *)tf_stack_top(&state->stack);
}

static struct tf_frame *top_of_chain(const struct tf_stack_state *state)
{
    struct tf_frame *top = top_of(state);
    return top && top->level == state->level ? top : NULL;
}

/* The depth at which the top chain has `function`, or 0. */
static uint32_t depth_in_chain(struct tf_stacks *stacks, uint32_t function)
{
    const struct tf_stack_state *state = stacks->current;
    if (tf_frames_is_active(stacks, function))
        for (uint32_t depth = state->stack.depth;
             depth && state->stack.frames[depth - 1].level == state->level; depth--)
            if (state->stack.frames[depth - 1].function == function)
                return depth;
    return 0;
}

/* A PLT reaches the resolver through two blocks that each push a word and jump. */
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
static bool continues(const struct tf_stacks *stacks, const struct tf_frame *top,
                      const struct tf_owner *owner, const struct tf_walk_event *event)
{
    if (owner->function == top->function)
        return true;
    const struct tf_function *running = tf_function_at(stacks->functions, top->function);
    if (owner->module != running->module)
        return false;
    if (running->is_stub) /* lld's retpolines bind through more blocks of the PLT */
        return is_lazy_binding(stacks->functions->tables, event) ||
               (top->is_binding && owner->function != TR_NONE &&
                tf_function_at(stacks->functions, owner->function)->is_stub);
    if (!owner->is_fragment || event->offset)
        return owner->is_fragment;
    /* A symbol says where its function ends, so a jump from there to nameless code leaves it. */
    return owner->function != TR_NONE || running->symbol == TR_NONE ||
           stacks->current->transfer != TF_TRANSFER_JUMP ||
           stacks->functions->owners[top->last].function == TR_NONE;
}

static uint32_t function_entered_at(struct tf_stacks *stacks, uint32_t insn)
{
    uint32_t function = stacks->functions->owners[insn].function;
    return function == TR_NONE ? tf_functions_starting_at(stacks->functions, insn) : function;
}

/* Code calls into itself to learn its address, or to make a jump out of a return. */
static bool is_inner_call(const struct tf_stacks *stacks, const struct tf_frame *top, uint32_t insn)
{
    const struct tr_tables *tables = stacks->functions->tables;
    const struct tf_owner *owner = &stacks->functions->owners[insn];
    if (!top || stacks->current->transfer != TF_TRANSFER_CALL ||
        (owner->is_start && !owner->is_fragment))
        return false;
    const struct tr_insn *call_site = tr_insn_at(tables, top->last);
    return call_site->vaddr + call_site->nbytes == tr_insn_at(tables, insn)->vaddr ||
           (owner->function == top->function && !owner->is_start);
}

/* These three return whether a call is to be counted, which `stacks->call` then describes. */
static bool take_call(struct tf_stacks *stacks, uint32_t insn)
{
    const struct tf_owner *owner = &stacks->functions->owners[insn];
    const struct tf_frame *top = top_of(stacks->current);
    if (is_inner_call(stacks, top, insn))
        return false;
    stacks->call = tf_call_from(top);
    tf_frames_push(stacks, function_entered_at(stacks, insn), stacks->call);
    return stacks->current->transfer == TF_TRANSFER_CALL || owner->is_start ||
           owner->function == TR_NONE;
}

/* A chain holds each function once, and at most one repeat on top, so a loop cannot grow it. */
static bool take_tail_call(struct tf_stacks *stacks, uint32_t function)
{
    struct tf_stack_state *state = stacks->current;
    const struct tf_frame *top = top_of_chain(state);
    bool is_resolver = top && top->is_binding;
    stacks->call = top && top->is_trampoline ? top->call : tf_call_from(top_of(state));
    if (top && (top->is_trampoline || top->is_repeat))
        tf_frames_unwind(stacks, state->stack.depth - 1);

    uint32_t depth = depth_in_chain(stacks, function);
    if (!depth || depth < state->stack.depth) {
        struct tf_frame *callee = tf_frames_push(stacks, function, stacks->call);
        callee->is_repeat = depth > 0;
        callee->is_trampoline |= is_resolver;
    }
    return true;
}

static bool take_other(struct tf_stacks *stacks, uint32_t insn)
{
    struct tf_stack_state *state = stacks->current;
    const struct tf_owner *owner = &stacks->functions->owners[insn];
    const struct tf_frame *top = top_of_chain(state);
    if (owner->is_start || (top && top->is_trampoline))
        return take_tail_call(stacks, function_entered_at(stacks, insn));

    uint32_t depth = owner->function == TR_NONE ? 0 : depth_in_chain(stacks, owner->function);
    if (!depth && state->transfer == TF_TRANSFER_JUMP)
        return take_tail_call(stacks, function_entered_at(stacks, insn));

    /* Control is back in the middle of a function, which the trace may not have seen start. */
    tf_frames_unwind(stacks, depth ? depth : tf_frames_below(state, state->level));
    if (!depth)
        tf_frames_push(stacks,
                       owner->function == TR_NONE
                           ? tf_functions_of_module(stacks->functions, owner->module)
                           : owner->function,
                       tf_call_from(top_of(state)));
    return false;
}

static uint8_t kind_of(const struct tf_stacks *stacks, uint32_t insn)
{
    return tr_insn_at(stacks->functions->tables, insn)->kind;
}

/* NULL for a part of a block. */
static struct tf_habits *habits_of(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    uint32_t block = tr_step_operand(event->step);
    struct tf_habits *habits = &stacks->habits[block];
    if (event->ninsns != tr_block_at(stacks->functions->tables, block)->length)
        return NULL;
    habits->length = event->ninsns;
    habits->last = event->insns[event->ninsns - 1];
    habits->ends_in_return = kind_of(stacks, habits->last) == TR_INSN_RETURN;
    return habits;
}

/* Not for nameless code in a named function: that depends on the path. */
static void remember_stay(struct tf_stacks *stacks, uint32_t function,
                          const struct tf_walk_event *event)
{
    const struct tf_functions *functions = stacks->functions;
    struct tf_habits *habits = habits_of(stacks, event);
    if (habits && (functions->owners[event->insns[0]].function != TR_NONE ||
                   tf_function_at(functions, function)->symbol == TR_NONE))
        habits->stays_in = function;
}

/* Not where the call could be an inner one. */
static void remember_start(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    const struct tf_owner *owner = &stacks->functions->owners[event->insns[0]];
    struct tf_habits *habits = habits_of(stacks, event);
    if (habits && owner->is_start && !owner->is_fragment)
        habits->starts = owner->function;
}

static void begin_block(struct tf_stacks *stacks, struct tf_walk_event *event)
{
    struct tf_stack_state *state = stacks->current;
    uint32_t insn = event->insns[0];
    struct tf_frame *top = top_of(state);
    bool called = false;
    if (state->transfer >= TF_TRANSFER_CALL) {
        called = take_call(stacks, insn);
        remember_start(stacks, event);
    } else if (!top || !continues(stacks, top, &stacks->functions->owners[insn], event)) {
        called = take_other(stacks, insn);
    } else if (tf_function_at(stacks->functions, top->function)->is_stub) {
        top->is_binding |=
            top->level == state->level && is_lazy_binding(stacks->functions->tables, event);
    } else {
        remember_stay(stacks, top->function, event);
    }
    event->function = top_of(state)->function;
    event->call = called ? &stacks->call : NULL;
}

static void begin_gap(struct tf_stacks *stacks, struct tf_walk_event *event)
{
    struct tf_stack_state *state = stacks->current;
    struct tf_frame *top = top_of(state);
    bool called =
        state->transfer == TF_TRANSFER_CALL ||
        (state->transfer == TF_TRANSFER_JUMP && kind_of(stacks, top->last) >= TR_INSN_BRANCH &&
         kind_of(stacks, top->last) <= TR_INSN_JUMP_INDIRECT);
    /* A call through the GOT gets the stub that it would have had in a PLT. */
    uint32_t stub = called && top ? stacks->functions->owners[top->last].callee : 0;
    event->enters_stub = stub;
    if (stub) {
        take_tail_call(stacks, stub);
        top = top_of(state);
        state->transfer = TF_TRANSFER_OTHER;
    }
    if (top && top->level == state->level)
        top->is_binding = false; /* the resolver is unlogged */
    stacks->call = tf_call_from(top);
    event->function = TF_UNLOGGED;
    event->call = called ? &stacks->call : NULL;
    state->transfer =
        state->transfer >= TF_TRANSFER_CALL ? TF_TRANSFER_UNSEEN_CALL : TF_TRANSFER_GAP;
}

static void begin_lane(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    stacks->current = stacks->threads[event->thread];
    if (!stacks->current)
        tf_frames_start_stack(stacks, event->thread);
    struct tf_stack_state *state = stacks->current;
    struct tf_kernel_entry *entry = &stacks->kernel_entries[event->thread];
    if (event->is_kernel && !entry->is_open) {
        *entry = (struct tf_kernel_entry){ true, state->level, state->transfer };
        tf_frames_set_level(stacks, state->level + 1);
        state->transfer = TF_TRANSFER_UNSEEN_CALL;
    } else if (!event->is_kernel && entry->is_open) {
        /* A kernel that switched stacks has left none of the thread's frames. */
        tf_frames_pop_physical(stacks, MAX(state->level, entry->level + 1) - entry->level);
        state->transfer = state->stack.depth || entry->transfer == TF_TRANSFER_UNSEEN_CALL ||
                                  entry->transfer == TF_TRANSFER_GAP
                              ? entry->transfer
                              : TF_TRANSFER_OTHER;
        entry->is_open = false;
    }
}

bool tf_stacks_begin(struct tf_stacks *stacks, struct tf_walk_event *event)
{
    if (event->insns) {
        begin_block(stacks, event);
    } else if (event->ninsns) {
        begin_gap(stacks, event);
    } else if (tr_step_kind(event->step) == TR_STEP_THREAD) {
        begin_lane(stacks, event);
    } else {
        enum tf_transfer_kind transfer = stacks->current->transfer;
        event->follows_gap = transfer == TF_TRANSFER_GAP || transfer == TF_TRANSFER_UNSEEN_CALL;
    }
    event->stack = &stacks->current->stack;
    const struct tf_frame *top = top_of(stacks->current);
    return top && top->is_wanted;
}

static void end_block(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    struct tf_stack_state *state = stacks->current;
    enum tr_step_kind kind = tr_step_kind(event->step);
    uint32_t last = top_of(state)->last = event->insns[event->ninsns - 1];
    bool leaves_root =
        kind != TR_STEP_BLOCK_CALL && !state->level && kind_of(stacks, last) == TR_INSN_RETURN;
    tf_frames_end_block(stacks, leaves_root ? TR_STEP_BLOCK_RETURN : kind);
}

static void start_handler(struct tf_stacks *stacks, uint32_t thread)
{
    if (stacks->current->nhandlers == MAX_HANDLERS)
        tf_frames_finish_stack(stacks);
    tf_frames_start_stack(stacks, thread);
    stacks->current->transfer = TF_TRANSFER_UNSEEN_CALL;
}

static void end_other(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    uint32_t operand = tr_step_operand(event->step);
    switch (tr_step_kind(event->step)) {
    case TR_STEP_ENTER:
        tf_frames_set_level(stacks, stacks->current->level + 1);
        stacks->current->transfer = TF_TRANSFER_UNSEEN_CALL;
        return;
    case TR_STEP_SIGNAL:
        start_handler(stacks, event->thread);
        return;
    case TR_STEP_SWITCH:
        tf_switches_take(stacks, event->step);
        return;
    case TR_STEP_LEAVE:
        tf_frames_pop_physical(stacks, operand);
        break;
    case TR_STEP_SIGRETURN:
        if (stacks->current->interrupted)
            tf_frames_finish_stack(stacks);
        if (operand)
            return;
        break;
    case TR_STEP_EXEC:
        while (stacks->current)
            tf_frames_finish_stack(stacks);
        tf_frames_start_stack(stacks, event->thread);
        break;
    case TR_STEP_KERNEL:
        stacks->current->stack.kernel_clock += tf_event_kernel_work(event);
        return;
    case TR_STEP_DIVERT: /* which stands for a gap in an outline */
        stacks->current->transfer = TF_TRANSFER_GAP;
        return;
    default:
        return;
    }
    stacks->current->transfer = TF_TRANSFER_OTHER;
}

bool tf_stacks_end(struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    if (event->selected)
        stacks->current->stack.clock += event->ninsns * event->times;
    if (event->insns)
        end_block(stacks, event);
    else
        end_other(stacks, event);
    return stacks->nphysical <= TF_MAX_NESTING;
}

static uint32_t prefix_of(const struct tf_owner *owners, const uint32_t *insns, uint32_t ninsns)
{
    for (uint32_t i = 1; i < ninsns; i++)
        if (!owners[insns[i]].is_fragment &&
            owners[insns[i]].function != owners[insns[i - 1]].function)
            return i;
    return ninsns;
}

uint32_t tf_stacks_prefix(const struct tf_stacks *stacks, const struct tf_walk_event *event)
{
    uint32_t block = tr_step_operand(event->step);
    if (stacks->habits[block].is_undivided)
        return event->ninsns;
    uint32_t ninsns = prefix_of(stacks->functions->owners, event->insns, event->ninsns);
    stacks->habits[block].is_undivided =
        ninsns == tr_block_at(stacks->functions->tables, block)->length;
    return ninsns;
}

bool tf_stacks_always_stays(const struct tf_stacks *stacks, uint32_t number)
{
    const struct tf_functions *functions = stacks->functions;
    const struct tr_block *block = tr_block_at(functions->tables, number);
    const uint32_t *insns = tr_block_insns(functions->tables, block);
    const struct tf_owner *owner = &functions->owners[insns[0]];
    const struct tf_frame *top = top_of_chain(stacks->current);
    if (!top || stacks->current->transfer >= TF_TRANSFER_CALL)
        return false;
    const struct tf_function *running = tf_function_at(functions, top->function);
    uint32_t last = insns[block->length - 1];
    bool goes_on = owner->function == top->function ||
                   (owner->module == running->module && owner->is_fragment &&
                    (owner->function != TR_NONE || running->symbol == TR_NONE));
    bool may_leave = kind_of(stacks, last) == TR_INSN_RETURN ||
                     (functions->owners[last].callee && kind_of(stacks, last) < TR_INSN_CALL);
    return goes_on && !may_leave && !running->is_stub &&
           prefix_of(functions->owners, insns, block->length) == block->length;
}

struct tf_stacks *tf_stacks_new(const struct tf_selection *selection,
                                const struct tf_observer *observer, const uint64_t *retired)
{
    const struct tr_tables *tables = selection->functions->tables;
    struct tf_stacks *stacks = g_new(struct tf_stacks, 1);
    *stacks =
        (struct tf_stacks){ selection->functions,
                            selection->wanted,
                            observer,
                            retired,
                            .inlined = selection->inlined,
                            .threads = g_new0(struct tf_stack_state *, tables->threads->len),
                            .kernel_entries = g_new0(struct tf_kernel_entry, tables->threads->len),
                            .habits = g_new0(struct tf_habits, tables->blocks->len + 1) };
    tf_frames_init(stacks);
    return stacks;
}

void tf_stacks_free(struct tf_stacks *stacks)
{
    if (!stacks)
        return;
    tf_switches_finish(stacks);
    for (uint32_t thread = 0; thread < stacks->functions->tables->threads->len; thread++)
        for (stacks->current = stacks->threads[thread]; stacks->current;)
            tf_frames_finish_stack(stacks);
    tf_frames_clear(stacks);
    g_free(stacks->habits);
    g_free(stacks->kernel_entries);
    g_free(stacks->threads);
    g_free(stacks);
}
