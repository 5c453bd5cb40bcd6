/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells from where a thread comes back to user mode whether a signal handler began or ended. */
#include "internal.h"

#define MAX_HANDLERS 256

static struct tb_tier *innermost_handler(const struct tb_stack *stack)
{
    for (unsigned i = stack->tiers->len; stack->nhandlers && i-- > 0;)
        if (tb_tier_at(stack, i)->kind == TB_TIER_HANDLER)
            return tb_tier_at(stack, i);
    return NULL;
}

static struct tb_registers interrupted_by(const struct tb_tier *handler)
{
    return (struct tb_registers){ handler->vaddr, handler->interrupted_sp };
}

static void end_handler(struct tb_recorder *r, bool resumes_in_place)
{
    struct tb_stack *stack = r->task->stack;
    const struct tb_tier *handler = innermost_handler(stack);
    r->task->transit = handler->interrupted;
    stack->top = stack->bottom + handler->base - 1;
    stack->nhandlers--;
    g_array_set_size(stack->tiers, handler - tb_tier_at(stack, 0));
    tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_SIGRETURN, resumes_in_place));
}

static void start_handler(struct tb_recorder *r, struct tb_registers interrupted, uint64_t sp)
{
    struct tb_task *task = r->task;
    if (task->stack->nhandlers == MAX_HANDLERS)
        end_handler(r, false);
    struct tb_tier tier = { TB_TIER_HANDLER,
                            .origin = sp,
                            .low = sp,
                            .vaddr = interrupted.vaddr,
                            .interrupted_sp = interrupted.sp,
                            .interrupted = task->transit };
    tb_stack_push_tier(task->stack, tier,
                       task->transit.has_loaded ? tb_top_tier(task->stack)->low : interrupted.sp);
    task->transit = (struct tb_transit){ 0 };
    tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_SIGNAL, 0));
}

/* The handler changed the stack pointer: to make a call, as Go preempts, or to go elsewhere. */
static void follow_edited_context(struct tb_recorder *r, struct tb_registers interrupted,
                                  struct tb_registers at)
{
    struct tb_task *task = r->task;
    uint64_t drop = interrupted.sp - at.sp;
    if (drop == 4 || drop == 8) {
        tb_stack_push(task->stack, (struct tb_frame){ at.sp, interrupted.vaddr, false, 0 });
    } else if (drop > TB_NEAR_NBYTES) {
        tb_switch_load(task, 0, interrupted.sp);
        tb_switch_leave(r, TB_JUMPS_INDIRECTLY, at.sp);
    }
}

/* A forked child starts in its parent's calls, unless it was given a stack of its own. */
static void start_thread(struct tb_task *task, uint64_t sp)
{
    if (task->stack->top == task->stack->bottom || sp != task->left_at.sp) {
        tb_stack_free(task->stack);
        task->stack = tb_stack_new(sp);
        task->stack->task = task;
    }
}

void tb_signals_resume(struct tb_recorder *r, struct tb_registers at, bool enters_handler)
{
    struct tb_task *task = r->task;
    if (task->state == TB_NOT_STARTED) {
        if (task->has_execed)
            tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_EXEC, 0));
        start_thread(task, at.sp);
        return;
    }
    if (at.sp == task->left_at.sp) {
        /* A system call may restart or come back elsewhere, but ends its basic block anyway. */
        if (task->state == TB_INTERRUPTED && at.vaddr != task->left_at.vaddr)
            tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_DIVERT, 0));
        return;
    }

    const struct tb_tier *handler =
        task->state == TB_IN_SYSTEM_CALL ? innermost_handler(task->stack) : NULL;
    if (handler && at.sp == handler->interrupted_sp) {
        end_handler(r, at.vaddr == handler->vaddr);
    } else if (handler && task->left_at.sp - handler->origin - 1 < TB_NEAR_NBYTES) {
        /* The handler has returned, so this was sigreturn. It may lead straight to the next. */
        struct tb_registers interrupted = interrupted_by(handler);
        end_handler(r, enters_handler);
        if (enters_handler)
            start_handler(r, interrupted, at.sp);
        else
            follow_edited_context(r, interrupted, at);
    } else {
        start_handler(r, task->left_at, at.sp);
    }
}
