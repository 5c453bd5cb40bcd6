/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Only what stacks.c has seen a block do is done here. All else goes to steps.c. */
#include "spans.h"

#include "frames.h"

/* So many items ahead, a path's row is fetched, and at half that its blocks' habits. */
#define FETCH_NITEMS 12
#define MAX_SPAN_NINSNS (1U << 30)

/* What has run in the top frame, and is yet to be shown. */
struct span {
    uint32_t function; /* TR_NONE where the next block cannot carry it on */
    uint32_t ninsns;
    uint32_t last_block;
    bool is_called;
};

static inline struct span start_span(const struct tf_stack_state *state)
{
    bool may_go_on = state->stack.depth && state->transfer < TF_TRANSFER_CALL;
    return (struct span){ .function = may_go_on ? tf_stack_top(&state->stack)->function : TR_NONE };
}

static inline void end_span(struct tf_walker *walker, struct span span)
{
    if (!span.ninsns)
        return;
    struct tf_stacks *stacks = walker->stacks;
    struct tf_call_stack *stack = &stacks->current->stack;
    struct tf_frame *top = &stack->frames[stack->depth - 1];
    struct tf_walk_event *now = &walker->now;
    bool selected = walker->is_admitted && tf_walker_is_in_mode(walker) &&
                    (!walker->selection->wanted || now->joins || top->is_wanted);
    top->last = stacks->habits[span.last_block].last;
    stacks->current->transfer = TF_TRANSFER_JUMP;
    if (selected) {
        now->step = tr_step_make(TR_STEP_BLOCK, span.last_block);
        now->insns = &top->last;
        now->ninsns = span.ninsns;
        now->selected = true;
        now->stack = stack;
        now->function = span.function;
        now->call = span.is_called ? &top->call : NULL;
        walker->observer->visit(now, walker->observer->data);
        walker->nselected += span.ninsns;
        stack->clock += span.ninsns * now->times;
    }
    walker->reps_selected[now->thread] = selected;
    walker->retired[now->process] += span.ninsns;
}

static inline struct span call(struct tf_stacks *stacks, uint32_t function)
{
    tf_frames_push(stacks, function, tf_call_from(tf_stack_top(&stacks->current->stack)));
    return (struct span){ function, .is_called = true };
}

static inline __attribute__((always_inline)) struct span
take_path(struct tf_walker *walker, const struct tr_path *path, struct span span)
{
    struct tf_stacks *stacks = walker->stacks;
    struct tf_stack_state *state = stacks->current;
    const struct tf_habits *all_habits = stacks->habits;
    for (const tr_step *step = path->steps, *end = step + path->nsteps; step < end; step++) {
        enum tr_step_kind kind = tr_step_kind(*step);
        uint32_t block = tr_step_operand(*step);
        const struct tf_habits *habits = tr_step_is_block(*step) ? &all_habits[block] : NULL;
        bool is_plain = habits && (kind == TR_STEP_BLOCK_RETURN || !habits->ends_in_return);
        if (!is_plain || habits->stays_in != span.function) {
            if (!is_plain || span.ninsns || state->transfer != TF_TRANSFER_CALL ||
                !habits->starts) {
                end_span(walker, span);
                tf_walker_show_step(walker, *step);
                span = start_span(state);
                continue;
            }
            span = call(stacks, habits->starts);
        }
        span.ninsns += habits->length;
        span.last_block = block;
        if (kind <= TR_STEP_BLOCK_TAKEN)
            continue;
        end_span(walker, span);
        tf_frames_end_block(stacks, kind);
        span = start_span(state);
    }
    walker->too_deep |= stacks->nphysical > TF_MAX_NESTING;
    return span;
}

void tf_spans_show_path(struct tf_walker *walker, const struct tr_path *path, uint64_t times)
{
    walker->now.times = times;
    end_span(walker, take_path(walker, path, start_span(walker->stacks->current)));
    walker->now.times = 1;
}

/* Unless it is inlined first, GCC drops it as having no effect. */
static inline __attribute__((always_inline)) void
fetch_ahead(const struct tf_stacks *stacks, const struct tr_paths *paths, const tr_item *item)
{
    if (!tr_item_is_path(item[FETCH_NITEMS] | item[FETCH_NITEMS / 2]))
        return;
    const struct tr_path *path = tr_path_at(paths, tr_step_operand(item[FETCH_NITEMS]));
    __builtin_prefetch(path->steps);
    __builtin_prefetch(&path->has_mark);
    path = tr_path_at(paths, tr_step_operand(item[FETCH_NITEMS / 2]));
    for (const tr_step *step = path->steps; step < path->steps + TR_PATH_MAX_STEPS; step++)
        __builtin_prefetch(&stacks->habits[tr_step_is_block(*step) ? tr_step_operand(*step) : 0]);
}

const tr_item *tf_spans_take(struct tf_walker *walker, const struct tr_paths *paths,
                             const tr_item *item, const tr_item *end, uint64_t bound)
{
    uint64_t room = bound - walker->retired[walker->now.process];
    struct span span = start_span(walker->stacks->current);
    for (; item < end && tr_item_is_path(*item) && !walker->too_deep; item++) {
        const struct tr_path *path = tr_path_at(paths, tr_step_operand(*item));
        if (path->has_mark || path->ninsns >= room || span.ninsns > MAX_SPAN_NINSNS)
            break;
        if (end - item > FETCH_NITEMS)
            fetch_ahead(walker->stacks, paths, item);
        room -= path->ninsns;
        span = take_path(walker, path, span);
    }
    end_span(walker, span);
    return item;
}
