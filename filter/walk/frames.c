/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "frames.h"

struct census {
    struct tr_pair key;
    uint32_t nactive;
};

void tr_frames_init_census(struct tr_stacks *stacks)
{
    tr_pairs_init(&stacks->ids, sizeof(struct tr_pair));
    tr_pairs_init(&stacks->census, sizeof(struct census));
}

void tr_frames_start(struct tr_stacks *stacks, uint32_t thread)
{
    struct tr_frames *frames = g_new0(struct tr_frames, 1);
    frames->stack.thread = thread;
    frames->interrupted = stacks->threads[thread];
    frames->nhandlers = frames->interrupted ? frames->interrupted->nhandlers + 1 : 0;
    frames->id = tr_pairs_number(&stacks->ids, thread, frames->nhandlers);
    stacks->current = stacks->threads[thread] = frames;
}

void tr_frames_finish(struct tr_stacks *stacks)
{
    struct tr_frames *frames = stacks->current;
    tr_frames_unwind(stacks, 0);
    stacks->nframes -= frames->nbases;
    stacks->current = stacks->threads[frames->stack.thread] = frames->interrupted;
    g_free(frames->stack.activations);
    g_free(frames->bases);
    g_free(frames);
}

void tr_frames_push(struct tr_stacks *stacks)
{
    struct tr_frames *frames = stacks->current;
    if (frames->nbases == frames->bases_capacity) {
        frames->bases_capacity = 2 * frames->bases_capacity + 4;
        frames->bases = g_renew(uint32_t, frames->bases, frames->bases_capacity);
    }
    frames->bases[frames->nbases++] = frames->base;
    frames->base = frames->stack.depth;
    stacks->nframes++;
}

void tr_frames_pop(struct tr_stacks *stacks, uint32_t nframes)
{
    struct tr_frames *frames = stacks->current;
    for (; nframes; nframes--) {
        tr_frames_unwind(stacks, frames->base);
        if (!frames->nbases)
            return;
        frames->base = frames->bases[--frames->nbases];
        stacks->nframes--;
    }
}

static uint32_t *nactive(const struct tr_stacks *stacks, uint32_t row)
{
    return &tr_pairs_row(&stacks->census, struct census, row)->nactive;
}

bool tr_frames_is_active(struct tr_stacks *stacks, uint32_t function)
{
    return *nactive(stacks, tr_pairs_number(&stacks->census, stacks->current->id, function));
}

static void tell(const struct tr_stacks *stacks, tr_activation_visitor *visit)
{
    const struct tr_call_stack *stack = &stacks->current->stack;
    uint32_t process = tr_thread_at(stacks->functions->tables, stack->thread)->process;
    if (visit)
        visit(&stack->activations[stack->depth - 1], stack, stacks->retired[process],
              stacks->observer->data);
}

struct tr_activation *tr_frames_activate(struct tr_stacks *stacks, uint32_t function,
                                         struct tr_call call)
{
    struct tr_frames *frames = stacks->current;
    struct tr_call_stack *stack = &frames->stack;
    if (stack->depth == frames->capacity) {
        frames->capacity = 2 * frames->capacity + 4;
        stack->activations = g_renew(struct tr_activation, stack->activations, frames->capacity);
    }
    uint32_t census = tr_pairs_number(&stacks->census, frames->id, function);
    struct tr_activation *top = &stack->activations[stack->depth++];
    *top = (struct tr_activation){
        .function = function,
        .call = call,
        .last = TR_NONE,
        .since = stack->clock,
        .is_recursive = (*nactive(stacks, census))++ > 0,
        .is_wanted =
            stacks->wanted && (stacks->wanted[function] || (stack->depth > 1 && top[-1].is_wanted)),
        .is_transit = tr_function_at(stacks->functions, function)->is_stub,
        .census = census,
    };
    tell(stacks, stacks->observer->enter);
    return top;
}

void tr_frames_unwind(struct tr_stacks *stacks, uint32_t depth)
{
    struct tr_call_stack *stack = &stacks->current->stack;
    for (; stack->depth > depth; stack->depth--) {
        tell(stacks, stacks->observer->leave);
        --*nactive(stacks, stack->activations[stack->depth - 1].census);
    }
}
