/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Counts the instructions of Linux's that run for a recorded thread, in its system calls and
 * faults. An interrupt, or another task, stops the count until the kernel is back where it was.
 * So does seccomp, as its filter is init's way to learn that the program waits for input.
 */
#ifndef BOCHS_INSTR_MODULE_KERNEL_WORK_H
#define BOCHS_INSTR_MODULE_KERNEL_WORK_H

#include "guest_kind.h"

/* Once the recording has started. */
void tb_kernel_work_start(const struct tb_settings *settings);
/* Gives the recorder the work that is still under way. */
void tb_kernel_work_finish(void);
/* After that, and only if the program exited: the emulator runs ahead of a recorder that stops. */
void tb_kernel_work_write_extra_ticks(struct tb_recorder *recorder);

/* Whether a superblock with this instruction, which has just been decoded, must be watched. */
bool tb_kernel_work_watches(const struct tb_kernel_insn *insn);
/* A watched superblock starts or follows seccomp, ends a task, or else switches to the next. */
bool tb_kernel_work_is_at_seccomp(uint64_t vaddr);
bool tb_kernel_work_is_at_death(uint64_t vaddr);

/* These return whether the kernel's code is logged from now on. A task is NULL unless recorded. */
bool tb_kernel_work_enter(struct tb_task *task, const struct tb_entry *entry);
bool tb_kernel_work_return(uint64_t sp, uint64_t nretired);
bool tb_kernel_work_seccomp(uint64_t vaddr, uint64_t nretired);
bool tb_kernel_work_death(void);
bool tb_kernel_work_switch(struct tb_task *next, uint64_t nretired);
void tb_kernel_work_leave(uint64_t nretired);

#endif
