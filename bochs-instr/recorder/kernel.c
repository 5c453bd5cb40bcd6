/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's work: its count for each system call or fault, and its lane when it is logged. */
#include "bochs-instr/symbols/causes.h"
#include "internal.h"

void tb_kernel_give_way(struct tb_recorder *r)
{
    if (!r->user.task)
        return;
    r->task = g_steal_pointer(&r->user.task);
    r->generation = r->task->process->generation;
    r->exits = r->user.exits;
    r->count = r->user.count;
    r->boundary = r->user.boundary;
}

static void run_for(struct tb_recorder *r, struct tb_task *task)
{
    tb_kernel_give_way(r);
    r->user = (struct tb_user_side){ r->task, r->exits, r->count, r->boundary };
    if (!task->kernel)
        task->kernel = tb_task_new(r->kernel, task->number + TR_KERNEL_LANE);
    r->task = task->kernel;
    r->generation = r->kernel->generation;
    r->exits = task->is_muted ? r->muted_exits : r->logging_exits;
    r->boundary = UINT64_MAX;
    tb_recorder_name_lane(r, r->task->number);
}

/* A handler is shown as called by what it interrupted. Its IRET raises the stack pointer again. */
static void start_handler(struct tb_recorder *r, uint64_t interrupted_vaddr)
{
    struct tb_task *task = r->task;
    if (task->transit.to_sp || task->returning_to)
        tb_switch_arrive(r, interrupted_vaddr);
    tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_DIVERT, 0));
    if (r->sp)
        tb_stack_push(task->stack, (struct tb_frame){ r->sp - 1, interrupted_vaddr, false, 0 });
}

static void drop_frame(struct tb_recorder *r)
{
    struct tb_stack *stack = r->task->stack;
    if (!tb_frame_is_base(stack->top))
        tb_stack_unwind(stack, &r->out, stack->top - 1);
}

/* Naming the thread's own lane ends the kernel's frames. */
static void finish_call(struct tb_recorder *r, struct tb_task *task)
{
    struct tb_task *kernel = tr_lane_is_kernel(task->number) ? task : task->kernel;
    if (kernel)
        tb_task_start_afresh(kernel);
    r->out.nstaged = r->styled_insn = r->reps_ahead = 0; /* of what a reset cut short */
    tb_recorder_name_lane(r, tr_lane_thread(task->number));
}

static uint32_t cause_row(struct tb_recorder *r, uint32_t code)
{
    if (!r->cause_ordinals[code]) {
        struct tr_cause cause = { code / TB_CAUSE_NUMBERS, code % TB_CAUSE_NUMBERS, NULL };
        g_autofree char *name = cause.number == TB_CAUSE_NUMBERS - 1
                                    ? g_strdup("(invalid)")
                                    : tb_cause_name(cause.kind, cause.number);
        cause.name = name;
        tb_step_buffer_send(&r->out);
        r->cause_ordinals[code] = tr_writer_cause(r->out.writer, &cause) + 1;
    }
    return r->cause_ordinals[code] - 1;
}

static void put_work(struct tb_recorder *r, struct tr_kernel_step work, uint64_t ninsns)
{
    do {
        ninsns -= work.ninsns = MIN(ninsns, TR_KERNEL_STEP_MAX_NINSNS);
        tb_step_buffer_put(&r->out, tr_kernel_step_make(work));
        work.is_call = false;
    } while (ninsns);
}

void tb_kernel_take_event(struct tb_recorder *r, uint32_t detail, uint64_t value)
{
    enum tb_kernel_event what = detail & ((1U << TB_KERNEL_EVENT_BITS) - 1);
    if (what == TB_KERNEL_RUNS)
        run_for(r, (struct tb_task *)value);
    else if (what == TB_KERNEL_INTERRUPTED)
        start_handler(r, value);
    else if (what == TB_KERNEL_RETURNED)
        drop_frame(r);
    else if (what == TB_KERNEL_DONE)
        finish_call(r, (struct tb_task *)value);
    else
        put_work(r,
                 (struct tr_kernel_step){ .cause = cause_row(r, detail >> TB_KERNEL_EVENT_BITS),
                                          .is_call = true },
                 value);
}
