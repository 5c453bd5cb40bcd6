/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "rules.h"

#define MAX_HANDLERS 256
/* The kernel's signal frame alone is this large, so a jump out of a handler's stack drops more. */
#define SIGNAL_FRAME_MIN_NBYTES 1024

struct handler {
    struct tb_registers interrupted;
    uint64_t entry_sp, last_sp;
    size_t base; /* index of its base frame */
};

static const struct tb_frame base_frame = { UINT64_MAX, TR_NONE, true };

void tb_stack_init(struct tb_stack *stack)
{
    *stack = (struct tb_stack){ .handlers = g_array_new(FALSE, FALSE, sizeof(struct handler)) };
    stack->top = stack->bottom = g_memdup2(&base_frame, sizeof base_frame);
    stack->end = stack->bottom + 1;
}

void tb_stack_clear(struct tb_stack *stack)
{
    g_free(stack->bottom);
    g_array_unref(stack->handlers);
}

void tb_stack_make_room(struct tb_stack *stack)
{
    if (stack->top + 1 < stack->end)
        return;
    size_t nframes = stack->end - stack->bottom;
    stack->bottom = g_renew(struct tb_frame, stack->bottom, 2 * nframes);
    stack->top = stack->bottom + nframes - 1;
    stack->end = stack->bottom + 2 * nframes;
}

static struct handler *innermost(const struct tb_stack *stack)
{
    GArray *handlers = stack->handlers;
    return handlers->len ? &g_array_index(handlers, struct handler, handlers->len - 1) : NULL;
}

static void end_handler(struct tb_stack *stack, struct tb_step_buffer *out, bool resumes_in_place)
{
    stack->top = stack->bottom + innermost(stack)->base - 1;
    g_array_set_size(stack->handlers, stack->handlers->len - 1);
    tb_step_buffer_put(out, tr_step_make(TR_STEP_SIGRETURN, resumes_in_place));
}

static void start_handler(struct tb_stack *stack, struct tb_step_buffer *out,
                          struct tb_registers interrupted, uint64_t sp)
{
    if (stack->handlers->len == MAX_HANDLERS)
        end_handler(stack, out, false);
    tb_stack_make_room(stack);
    *++stack->top = base_frame;
    struct handler handler = { interrupted, sp, sp, stack->top - stack->bottom };
    g_array_append_val(stack->handlers, handler);
    tb_step_buffer_put(out, tr_step_make(TR_STEP_SIGNAL, 0));
}

void tb_stack_resume(struct tb_stack *stack, struct tb_step_buffer *out, struct tb_registers at)
{
    if (stack->state == TB_NOT_STARTED)
        return;
    if (at.sp == stack->left_at.sp) {
        /* A system call may restart or come back elsewhere, but ends its basic block anyway. */
        if (stack->state == TB_INTERRUPTED && at.vaddr != stack->left_at.vaddr)
            tb_step_buffer_put(out, tr_step_make(TR_STEP_DIVERT, 0));
        return;
    }

    const struct handler *handler = stack->state == TB_IN_SYSTEM_CALL ? innermost(stack) : NULL;
    if (handler && at.sp == handler->interrupted.sp) {
        end_handler(stack, out, at.vaddr == handler->interrupted.vaddr);
    } else if (handler && stack->left_at.sp > handler->entry_sp) {
        /* The handler returned, and sigreturn led straight to the next one. */
        struct tb_registers interrupted = handler->interrupted;
        end_handler(stack, out, true);
        start_handler(stack, out, interrupted, at.sp);
    } else {
        start_handler(stack, out, stack->left_at, at.sp);
    }
}

static bool has_jumped_out(const struct handler *handler, uint64_t sp, bool jumped_indirectly)
{
    if (handler->entry_sp < handler->interrupted.sp)
        return sp >= handler->interrupted.sp;
    /* The handler's stack lies above the thread's, as when it is an array in main's frame. */
    return sp > handler->entry_sp + SIGNAL_FRAME_MIN_NBYTES ||
           (jumped_indirectly && sp + SIGNAL_FRAME_MIN_NBYTES < handler->last_sp);
}

void tb_stack_check_handlers(struct tb_stack *stack, struct tb_step_buffer *out, uint64_t sp,
                             bool jumped_indirectly)
{
    struct handler *handler;
    while ((handler = innermost(stack)) && has_jumped_out(handler, sp, jumped_indirectly)) {
        end_handler(stack, out, false);
        tb_unwind(tb_step_buffer_put, out, &stack->top, sp);
    }
    if (handler)
        handler->last_sp = sp;
}
