/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Counts the instructions of Linux's that run for a recorded thread, in its system calls and
 * faults. An interrupt, or another task, stops the count until the kernel is back where it was.
 */
#ifndef BOCHS_INSTR_MODULE_KERNEL_WORK_H
#define BOCHS_INSTR_MODULE_KERNEL_WORK_H

#include "guest_kind.h"

/* Once the recording has started. */
void tb_kernel_work_start(const struct tb_settings *settings);
/* Gives the recorder the work that never returned, such as exit_group's. */
void tb_kernel_work_finish(void);

/* Whether this is the instruction with which Linux moves to the next task's stack. */
bool tb_kernel_work_switches_task(const uint8_t *bytes, unsigned nbytes);

/* These return whether the kernel's code is logged from now on. A task is NULL unless recorded. */
bool tb_kernel_work_enter(struct tb_task *task, const struct tb_entry *entry);
bool tb_kernel_work_return(uint64_t sp, uint64_t nretired);
bool tb_kernel_work_switch(struct tb_task *next, uint64_t nretired);
void tb_kernel_work_leave(uint64_t nretired);

#endif
