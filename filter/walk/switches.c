/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A suspended stack's clock stands still, so its frames are charged nothing. */
#include "switches.h"

#include "frames.h"

/* Takes the thread's stack, with its handlers, from it. */
static struct tf_stack_state *detach(struct tf_stacks *stacks)
{
    struct tf_stack_state *top = stacks->current;
    uint32_t thread = top->stack.thread;
    for (; stacks->observer->ends_at_switches && stacks->current;
         stacks->current = stacks->current->interrupted) {
        struct tf_call_stack *stack = &stacks->current->stack;
        uint32_t depth = stack->depth;
        for (; stack->depth; stack->depth--)
            tf_frames_tell(stacks, stacks->observer->leave);
        stack->depth = depth;
    }
    stacks->current = stacks->threads[thread] = NULL;
    return top;
}

static void attach(struct tf_stacks *stacks, struct tf_stack_state *top, uint32_t thread)
{
    for (stacks->current = top; stacks->current; stacks->current = stacks->current->interrupted) {
        struct tf_call_stack *stack = &stacks->current->stack;
        stack->thread = thread;
        if (!stacks->observer->ends_at_switches)
            continue;
        uint32_t depth = stack->depth;
        for (stack->depth = 0; stack->depth < depth;) {
            stack->frames[stack->depth].kernel_since = stack->kernel_clock;
            stack->frames[stack->depth++].since = stack->clock;
            tf_frames_tell(stacks, stacks->observer->enter);
        }
    }
    stacks->current = stacks->threads[thread] = top;
}

static void finish_current(struct tf_stacks *stacks)
{
    while (stacks->current)
        tf_frames_finish_stack(stacks);
}

static void finish_suspended(struct tf_stacks *stacks, struct tf_stack_state *top)
{
    uint32_t thread = top->stack.thread;
    struct tf_stack_state *current = stacks->current, *threads_own = stacks->threads[thread];
    attach(stacks, top, thread);
    finish_current(stacks);
    stacks->current = current;
    stacks->threads[thread] = threads_own;
}

/* What a thread keeps of a stack that it suspends, as when a call turns out to start a coroutine.
 */
struct kept {
    struct tf_frame *frames;
    uint32_t nframes, nphysical;
    enum tf_transfer_kind transfer;
};

static struct kept take_kept(struct tf_stacks *stacks)
{
    struct tf_stack_state *state = stacks->current;
    uint32_t nphysical = MIN(stacks->nkept, state->level), level = state->level - nphysical;
    stacks->nkept = 0;
    if (!nphysical)
        return (struct kept){ .transfer = TF_TRANSFER_UNSEEN_CALL };
    uint32_t first = tf_frames_below(state, level + 1);
    struct kept kept = { NULL, state->stack.depth - first, nphysical, state->transfer };
    kept.frames = g_new(struct tf_frame, kept.nframes);
    for (uint32_t i = 0; i < kept.nframes; i++) {
        kept.frames[i] = state->stack.frames[first + i];
        kept.frames[i].level -= level;
    }
    if (!kept.nframes)
        kept.transfer =
            kept.transfer >= TF_TRANSFER_CALL ? TF_TRANSFER_UNSEEN_CALL : TF_TRANSFER_OTHER;
    tf_frames_pop_physical(stacks, nphysical);
    return kept;
}

static void start_with(struct tf_stacks *stacks, uint32_t thread, struct kept kept)
{
    tf_frames_start_stack(stacks, thread);
    for (uint32_t i = 0; i < kept.nframes; i++) {
        struct tf_frame frame = kept.frames[i];
        if (!i)
            frame.call = tf_call_from(NULL);
        tf_frames_push_copy(stacks, &frame);
    }
    tf_frames_set_level(stacks, kept.nphysical);
    stacks->current->transfer = kept.transfer;
    g_free(kept.frames);
}

static void count_wanted(struct tf_stacks *stacks, const struct tf_stack_state *top, int change)
{
    if (tf_frames_is_wanted(stacks, top))
        stacks->nwanted_suspended[tr_thread_at(stacks->functions->tables, top->stack.thread)
                                      ->process] += change;
}

static struct tf_stack_state *take_suspended(struct tf_stacks *stacks, uint32_t number)
{
    void *state = NULL;
    g_hash_table_steal_extended(stacks->suspended, GUINT_TO_POINTER(number), NULL, &state);
    count_wanted(stacks, state, -1);
    return state;
}

static void suspend(struct tf_stacks *stacks, uint32_t number)
{
    uint32_t thread = stacks->current->stack.thread;
    struct tf_stack_state *replaced = take_suspended(stacks, number);
    if (replaced)
        finish_suspended(stacks, replaced);
    struct kept kept = take_kept(stacks);
    count_wanted(stacks, stacks->current, 1);
    g_hash_table_insert(stacks->suspended, GUINT_TO_POINTER(number), detach(stacks));
    start_with(stacks, thread, kept);
}

static void resume(struct tf_stacks *stacks, uint32_t number)
{
    uint32_t thread = stacks->current->stack.thread;
    struct tf_stack_state *top = take_suspended(stacks, number);
    finish_current(stacks);
    if (top) {
        attach(stacks, top, thread);
    } else {
        tf_frames_start_stack(stacks, thread);
        stacks->current->lost_level = 0;
    }
    stacks->current->transfer = TF_TRANSFER_OTHER;
}

void tf_switches_take(struct tf_stacks *stacks, tr_step step)
{
    switch (tr_switch_kind(step)) {
    case TR_SWITCH_SUSPEND:
        suspend(stacks, tr_switch_value(step));
        break;
    case TR_SWITCH_RESUME:
        resume(stacks, tr_switch_value(step));
        break;
    case TR_SWITCH_KEEP:
        stacks->nkept = tr_switch_value(step);
        break;
    case TR_SWITCH_LOST:
        stacks->current->lost_level = MIN(stacks->current->lost_level, stacks->current->level);
        stacks->current->transfer = TF_TRANSFER_OTHER;
        break;
    }
}

void tf_switches_finish(struct tf_stacks *stacks)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, stacks->suspended);
    for (void *top; g_hash_table_iter_next(&iterator, NULL, &top);)
        finish_suspended(stacks, top);
}
