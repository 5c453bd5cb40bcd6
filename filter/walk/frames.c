/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "frames.h"

struct census {
    struct tr_pair key;
    uint32_t nactive;
};

void tf_frames_init_census(struct tf_stacks *stacks)
{
    tr_pairs_init(&stacks->ids, sizeof(struct tr_pair));
    tr_pairs_init(&stacks->census, sizeof(struct census));
}

void tf_frames_start(struct tf_stacks *stacks, uint32_t thread)
{
    struct tf_frames *frames = g_new0(struct tf_frames, 1);
    frames->stack.thread = thread;
    frames->interrupted = stacks->threads[thread];
    frames->nhandlers = frames->interrupted ? frames->interrupted->nhandlers + 1 : 0;
    frames->id = tr_pairs_number(&stacks->ids, thread, frames->nhandlers);
    stacks->current = stacks->threads[thread] = frames;
}

void tf_frames_finish(struct tf_stacks *stacks)
{
    struct tf_frames *frames = stacks->current;
    tf_frames_unwind(stacks, 0);
    stacks->nframes -= frames->nbases;
    stacks->current = stacks->threads[frames->stack.thread] = frames->interrupted;
    g_free(frames->stack.activations);
    g_free(frames->bases);
    g_free(frames);
}

void tf_frames_push(struct tf_stacks *stacks)
{
    struct tf_frames *frames = stacks->current;
    if (frames->nbases == frames->bases_capacity) {
        frames->bases_capacity = 2 * frames->bases_capacity + 4;
        frames->bases = g_renew(uint32_t, frames->bases, frames->bases_capacity);
    }
    frames->bases[frames->nbases++] = frames->base;
    frames->base = frames->stack.depth;
    stacks->nframes++;
}

void tf_frames_pop(struct tf_stacks *stacks, uint32_t nframes)
{
    struct tf_frames *frames = stacks->current;
    for (; nframes; nframes--) {
        tf_frames_unwind(stacks, frames->base);
        if (!frames->nbases)
            return;
        frames->base = frames->bases[--frames->nbases];
        stacks->nframes--;
    }
}

static uint32_t *nactive(const struct tf_stacks *stacks, uint32_t row)
{
    return &tr_pairs_row(&stacks->census, struct census, row)->nactive;
}

bool tf_frames_is_active(struct tf_stacks *stacks, uint32_t function)
{
    return *nactive(stacks, tr_pairs_number(&stacks->census, stacks->current->id, function));
}

static void tell(const struct tf_stacks *stacks, tf_activation_visitor *visit)
{
    const struct tf_call_stack *stack = &stacks->current->stack;
    uint32_t process = tr_thread_at(stacks->functions->tables, stack->thread)->process;
    if (visit)
        visit(&stack->activations[stack->depth - 1], stack, stacks->retired[process],
              stacks->observer->data);
}

struct tf_activation *tf_frames_activate(struct tf_stacks *stacks, uint32_t function,
                                         struct tf_call call)
{
    struct tf_frames *frames = stacks->current;
    struct tf_call_stack *stack = &frames->stack;
    if (stack->depth == frames->capacity) {
        frames->capacity = 2 * frames->capacity + 4;
        stack->activations = g_renew(struct tf_activation, stack->activations, frames->capacity);
    }
    uint32_t census = tr_pairs_number(&stacks->census, frames->id, function);
    struct tf_activation *top = &stack->activations[stack->depth++];
    *top = (struct tf_activation){
        .function = function,
        .call = call,
        .last = TR_NONE,
        .since = stack->clock,
        .is_recursive = (*nactive(stacks, census))++ > 0,
        .is_wanted =
            stacks->wanted && (stacks->wanted[function] || (stack->depth > 1 && top[-1].is_wanted)),
        .is_transit = tf_function_at(stacks->functions, function)->is_stub,
        .census = census,
    };
    tell(stacks, stacks->observer->enter);
    return top;
}

void tf_frames_unwind(struct tf_stacks *stacks, uint32_t depth)
{
    struct tf_call_stack *stack = &stacks->current->stack;
    for (; stack->depth > depth; stack->depth--) {
        tell(stacks, stacks->observer->leave);
        --*nactive(stacks, stack->activations[stack->depth - 1].census);
    }
}
