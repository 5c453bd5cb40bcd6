/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A thread's frames and signal handlers. A frame lasts until the stack pointer rises above its
 * return address, however that comes about, so longjmp and exceptions need no special case.
 * The trace shows only the frames in which logged code ran or which it called.
 */
#ifndef BOCHS_INSTR_RECORDER_STACK_H
#define BOCHS_INSTR_RECORDER_STACK_H

#include "step_buffer.h"

struct tb_frame {
    uint64_t sp;         /* of the return address; UINT64_MAX at the base of a thread or handler */
    uint32_t call_block; /* that ended in the call, or TR_NONE if that was not logged */
    bool shown;
};

struct tb_registers {
    uint64_t vaddr, sp;
};

struct tb_stack {
    struct tb_frame *top, *bottom, *end;
    GArray *handlers; /* those in progress, innermost last */
    struct tb_registers left_at;
    enum { TB_NOT_STARTED, TB_INTERRUPTED, TB_IN_SYSTEM_CALL } state;
};

void tb_stack_init(struct tb_stack *stack);
void tb_stack_clear(struct tb_stack *stack);
/* For one more frame. */
void tb_stack_make_room(struct tb_stack *stack);

/* The thread is back from the kernel: tells from where it is whether a signal came or went. */
void tb_stack_resume(struct tb_stack *stack, struct tb_step_buffer *out, struct tb_registers at);
/* While a handler is in progress, after each superblock: notices siglongjmp and the like. */
void tb_stack_check_handlers(struct tb_stack *stack, struct tb_step_buffer *out, uint64_t sp,
                             bool jumped_indirectly);

#endif
