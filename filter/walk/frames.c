/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "frames.h"

struct active_function {
    struct tr_pair key;
    uint32_t innermost; /* the depth of its highest frame, or 0 */
};

void tf_frames_init(struct tf_stacks *stacks)
{
    stacks->suspended = g_hash_table_new(NULL, NULL);
    stacks->nwanted_suspended = g_new0(uint32_t, stacks->functions->tables->processes->len);
    stacks->free_ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    stacks->active_rows = g_new0(uint32_t, stacks->functions->limit);
    tr_pairs_init(&stacks->active, sizeof(struct active_function));
}

void tf_frames_clear(struct tf_stacks *stacks)
{
    g_hash_table_unref(stacks->suspended);
    g_free(stacks->nwanted_suspended);
    g_array_unref(stacks->free_ids);
    g_free(stacks->active_rows);
    tr_pairs_clear(&stacks->active);
}

static uint32_t take_id(struct tf_stacks *stacks)
{
    GArray *ids = stacks->free_ids;
    if (!ids->len)
        return stacks->nids++;
    uint32_t id = g_array_index(ids, uint32_t, ids->len - 1);
    g_array_set_size(ids, ids->len - 1);
    return id;
}

void tf_frames_start_stack(struct tf_stacks *stacks, uint32_t thread)
{
    struct tf_stack_state *state = g_new0(struct tf_stack_state, 1);
    state->stack.thread = thread;
    state->interrupted = stacks->threads[thread];
    state->nhandlers = state->interrupted ? state->interrupted->nhandlers + 1 : 0;
    state->lost_level = TR_NONE;
    state->id = take_id(stacks);
    stacks->current = stacks->threads[thread] = state;
}

void tf_frames_finish_stack(struct tf_stacks *stacks)
{
    struct tf_stack_state *state = stacks->current;
    tf_frames_unwind(stacks, 0);
    stacks->nphysical -= state->level;
    g_array_append_val(stacks->free_ids, state->id);
    stacks->current = stacks->threads[state->stack.thread] = state->interrupted;
    g_free(state->stack.frames);
    g_free(state);
}

uint32_t tf_frames_below(const struct tf_stack_state *state, uint32_t level)
{
    uint32_t depth = state->stack.depth;
    while (depth && state->stack.frames[depth - 1].level >= level)
        depth--;
    return depth;
}

void tf_frames_pop_physical(struct tf_stacks *stacks, uint32_t nphysical)
{
    struct tf_stack_state *state = stacks->current;
    uint32_t level = state->level - MIN(nphysical, state->level);
    tf_frames_unwind(stacks, nphysical > state->level ? 0 : tf_frames_below(state, level + 1));
    tf_frames_set_level(stacks, level);
    if (state->lost_level > level)
        state->lost_level = TR_NONE;
}

static uint32_t *innermost(const struct tf_stacks *stacks, uint32_t row)
{
    return &tr_pairs_row(&stacks->active, struct active_function, row)->innermost;
}

/* On the current stack. */
static inline uint32_t active_row(struct tf_stacks *stacks, uint32_t function)
{
    uint32_t *ordinal = &stacks->active_rows[function], id = stacks->current->id;
    if (!*ordinal ||
        tr_pairs_row(&stacks->active, struct active_function, *ordinal - 1)->key.a != id)
        *ordinal = tr_pairs_number(&stacks->active, id, function) + 1;
    return *ordinal - 1;
}

bool tf_frames_is_wanted(const struct tf_stacks *stacks, const struct tf_stack_state *state)
{
    for (; state; state = state->interrupted) {
        const struct tf_frame *top = tf_stack_top(&state->stack);
        if (top && (top->is_wanted || tf_frames_wants_insn(stacks, top->last)))
            return true;
    }
    return false;
}

bool tf_frames_is_active(struct tf_stacks *stacks, uint32_t function)
{
    return *innermost(stacks, active_row(stacks, function));
}

void tf_frames_tell(const struct tf_stacks *stacks, tf_frame_visitor *visit)
{
    const struct tf_call_stack *stack = &stacks->current->stack;
    if (visit)
        visit(&stack->frames[stack->depth - 1], stack,
              stacks->retired[tr_thread_at(stacks->functions->tables, stack->thread)->process],
              stacks->observer->data);
}

static inline struct tf_frame *add_frame(struct tf_stack_state *state)
{
    struct tf_call_stack *stack = &state->stack;
    if (stack->depth == state->capacity) {
        state->capacity = 2 * state->capacity + 4;
        stack->frames = g_renew(struct tf_frame, stack->frames, state->capacity);
    }
    return &stack->frames[stack->depth++];
}

static inline struct tf_frame *start_top(struct tf_stacks *stacks, struct tf_frame *top)
{
    const struct tf_call_stack *stack = &stacks->current->stack;
    top->tag = 0;
    top->since = stack->clock;
    top->kernel_since = stack->kernel_clock;
    top->active_row = active_row(stacks, top->function);
    top->outer = *innermost(stacks, top->active_row);
    top->is_recursive = top->outer;
    *innermost(stacks, top->active_row) = stack->depth;
    top->has_wanted_caller = stack->depth > 1 && top[-1].is_wanted;
    top->is_wanted = stacks->wanted && (stacks->wanted[top->function] || top->has_wanted_caller ||
                                        tf_frames_wants_insn(stacks, top->call.site));
    tf_frames_tell(stacks, stacks->observer->enter);
    return top;
}

struct tf_frame *tf_frames_push_copy(struct tf_stacks *stacks, const struct tf_frame *frame)
{
    struct tf_frame *top = add_frame(stacks->current);
    *top = *frame;
    return start_top(stacks, top);
}

struct tf_frame *tf_frames_push(struct tf_stacks *stacks, uint32_t function, struct tf_call call)
{
    struct tf_frame *top = add_frame(stacks->current);
    *top = (struct tf_frame){ .function = function,
                              .call = call,
                              .last = TR_NONE,
                              .is_trampoline = tf_function_at(stacks->functions, function)->is_stub,
                              .level = stacks->current->level };
    return start_top(stacks, top);
}

void tf_frames_unwind(struct tf_stacks *stacks, uint32_t depth)
{
    struct tf_call_stack *stack = &stacks->current->stack;
    for (; stack->depth > depth; stack->depth--) {
        tf_frames_tell(stacks, stacks->observer->leave);
        *innermost(stacks, tf_stack_top(stack)->active_row) = tf_stack_top(stack)->outer;
    }
    stacks->current->nsettled = MIN(stacks->current->nsettled, depth ? depth - 1 : 0);
}
