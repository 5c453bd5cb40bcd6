/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stack.h"

#include <string.h>

static struct tb_stack *stack_of(const struct tb_frame *frames, size_t nframes,
                                 const struct tb_tier *tiers, unsigned ntiers)
{
    struct tb_stack *stack = g_new0(struct tb_stack, 1);
    stack->bottom = g_memdup2(frames, nframes * sizeof *frames);
    stack->end = stack->bottom + nframes;
    stack->top = stack->end - 1;
    stack->tiers = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *tiers), tiers, ntiers);
    return stack;
}

struct tb_stack *tb_stack_new(uint64_t origin)
{
    return stack_of(&(struct tb_frame){ UINT64_MAX, 0, true, 0 }, 1,
                    &(struct tb_tier){ .origin = origin, .low = origin }, 1);
}

struct tb_stack *tb_stack_copy(const struct tb_stack *stack)
{
    struct tb_stack *copy = stack_of(stack->bottom, stack->top + 1 - stack->bottom,
                                     tb_tier_at(stack, 0), stack->tiers->len);
    copy->nhandlers = stack->nhandlers;
    return copy;
}

void tb_stack_free(struct tb_stack *stack)
{
    if (!stack)
        return;
    g_free(stack->bottom);
    g_array_unref(stack->tiers);
    g_free(stack);
}

void tb_stack_make_room(struct tb_stack *stack, size_t nframes)
{
    if ((size_t)(stack->end - stack->top) > nframes)
        return;
    size_t nused = stack->top + 1 - stack->bottom, room = 2 * nused + nframes + 1;
    stack->bottom = g_renew(struct tb_frame, stack->bottom, room);
    stack->top = stack->bottom + nused - 1;
    stack->end = stack->bottom + room;
}

void tb_stack_push(struct tb_stack *stack, struct tb_frame frame)
{
    tb_stack_make_room(stack, 1);
    *++stack->top = frame;
}

/* The base frame of a called tier stands for the frame below it, in which the caller runs. */
void tb_stack_push_tier(struct tb_stack *stack, struct tb_tier tier, uint64_t left_sp)
{
    bool is_handler = tier.kind == TB_TIER_HANDLER;
    tb_top_tier(stack)->low = left_sp;
    tb_stack_push(stack, (struct tb_frame){ UINT64_MAX, 0, is_handler || stack->top->shown, 0 });
    tier.base = stack->top - stack->bottom;
    g_array_append_val(stack->tiers, tier);
    stack->nhandlers += is_handler;
}

void tb_stack_unwind(struct tb_stack *stack, struct tb_step_buffer *out, const struct tb_frame *top)
{
    uint32_t nshown = 0;
    for (; stack->top > top; stack->top--) {
        if (!tb_frame_is_base(stack->top)) {
            nshown += stack->top->shown;
            continue;
        }
        if (tb_top_tier(stack)->kind == TB_TIER_HANDLER) {
            tb_step_buffer_put(out, tr_step_make(TR_STEP_SIGRETURN, 0));
            stack->nhandlers--;
            nshown = 0;
        } else {
            stack->top[-1].shown |= stack->top->shown;
        }
        g_array_set_size(stack->tiers, stack->tiers->len - 1);
    }
    if (nshown)
        tb_step_buffer_put(out, tr_step_make(TR_STEP_LEAVE, nshown));
}

struct tb_stack *tb_stack_split(struct tb_stack *stack, unsigned tier)
{
    size_t base = tb_tier_at(stack, tier)->base;
    struct tb_stack *upper = stack_of(stack->bottom + base, stack->top + 1 - (stack->bottom + base),
                                      tb_tier_at(stack, tier), stack->tiers->len - tier);
    for (unsigned i = 0; i < upper->tiers->len; i++)
        tb_tier_at(upper, i)->base -= base;
    tb_tier_at(upper, 0)->kind = TB_TIER_FIRST;
    stack->top = stack->bottom + base - 1;
    stack->top->shown |= upper->bottom->shown;
    upper->bottom->shown = true;
    g_array_set_size(stack->tiers, tier);
    return upper;
}

void tb_stack_shift(struct tb_stack *stack, unsigned tier, uint64_t distance)
{
    tb_tier_at(stack, tier)->origin += distance;
    tb_tier_at(stack, tier)->low += distance;
    for (struct tb_frame *frame = tb_top_of_tier(stack, tier); !tb_frame_is_base(frame); frame--)
        frame->sp = MIN(frame->sp + distance, UINT64_MAX - 1);
}

uint32_t tb_stack_count_shown(const struct tb_stack *stack)
{
    uint32_t nshown = 0;
    for (const struct tb_frame *frame = stack->top; frame > stack->bottom; frame--)
        nshown += tb_frame_is_base(frame) ? frame->shown && !frame[-1].shown : frame->shown;
    return nshown;
}
