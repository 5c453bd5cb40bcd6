/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "frames.h"

struct active_count {
    struct tr_pair key;
    uint32_t nactive;
};

void tf_frames_init(struct tf_stacks *stacks)
{
    tr_pairs_init(&stacks->ids, sizeof(struct tr_pair));
    tr_pairs_init(&stacks->active, sizeof(struct active_count));
}

void tf_frames_start_stack(struct tf_stacks *stacks, uint32_t thread)
{
    struct tf_stack_state *state = g_new0(struct tf_stack_state, 1);
    state->stack.thread = thread;
    state->interrupted = stacks->threads[thread];
    state->nhandlers = state->interrupted ? state->interrupted->nhandlers + 1 : 0;
    state->id = tr_pairs_number(&stacks->ids, thread, state->nhandlers);
    stacks->current = stacks->threads[thread] = state;
}

void tf_frames_finish_stack(struct tf_stacks *stacks)
{
    struct tf_stack_state *state = stacks->current;
    tf_frames_unwind(stacks, 0);
    stacks->nphysical -= state->nbases;
    stacks->finished_clocks += state->stack.clock;
    stacks->current = stacks->threads[state->stack.thread] = state->interrupted;
    g_free(state->stack.frames);
    g_free(state->bases);
    g_free(state);
}

void tf_frames_push_physical(struct tf_stacks *stacks)
{
    struct tf_stack_state *state = stacks->current;
    if (state->nbases == state->bases_capacity) {
        state->bases_capacity = 2 * state->bases_capacity + 4;
        state->bases = g_renew(uint32_t, state->bases, state->bases_capacity);
    }
    state->bases[state->nbases++] = state->base;
    state->base = state->stack.depth;
    stacks->nphysical++;
}

void tf_frames_pop_physical(struct tf_stacks *stacks, uint32_t nphysical)
{
    struct tf_stack_state *state = stacks->current;
    for (; nphysical; nphysical--) {
        tf_frames_unwind(stacks, state->base);
        if (!state->nbases)
            return;
        state->base = state->bases[--state->nbases];
        stacks->nphysical--;
    }
}

static uint32_t *nactive(const struct tf_stacks *stacks, uint32_t row)
{
    return &tr_pairs_row(&stacks->active, struct active_count, row)->nactive;
}

bool tf_frames_is_active(struct tf_stacks *stacks, uint32_t function)
{
    return *nactive(stacks, tr_pairs_number(&stacks->active, stacks->current->id, function));
}

static void tell(const struct tf_stacks *stacks, tf_frame_visitor *visit)
{
    const struct tf_call_stack *stack = &stacks->current->stack;
    uint32_t process = tr_thread_at(stacks->functions->tables, stack->thread)->process;
    if (visit)
        visit(&stack->frames[stack->depth - 1], stack, stacks->retired[process],
              stacks->observer->data);
}

struct tf_frame *tf_frames_push(struct tf_stacks *stacks, uint32_t function, struct tf_call call)
{
    struct tf_stack_state *state = stacks->current;
    struct tf_call_stack *stack = &state->stack;
    if (stack->depth == state->capacity) {
        state->capacity = 2 * state->capacity + 4;
        stack->frames = g_renew(struct tf_frame, stack->frames, state->capacity);
    }
    uint32_t row = tr_pairs_number(&stacks->active, state->id, function);
    struct tf_frame *top = &stack->frames[stack->depth++];
    *top = (struct tf_frame){
        .function = function,
        .call = call,
        .last = TR_NONE,
        .since = stack->clock,
        .is_recursive = (*nactive(stacks, row))++ > 0,
        .is_wanted =
            stacks->wanted && (stacks->wanted[function] || (stack->depth > 1 && top[-1].is_wanted)),
        .is_trampoline = tf_function_at(stacks->functions, function)->is_stub,
        .active_row = row,
    };
    tell(stacks, stacks->observer->enter);
    return top;
}

void tf_frames_unwind(struct tf_stacks *stacks, uint32_t depth)
{
    struct tf_call_stack *stack = &stacks->current->stack;
    for (; stack->depth > depth; stack->depth--) {
        tell(stacks, stacks->observer->leave);
        --*nactive(stacks, stack->frames[stack->depth - 1].active_row);
    }
}
