/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows the processes and threads of a guest that trrecord runs, from its perf ring. */
#ifndef BOCHS_INSTR_MODULE_TASKS_H
#define BOCHS_INSTR_MODULE_TASKS_H

#include "bochs-instr/recorder/recorder.h"

#define TB_INIT_PID 1

void tb_tasks_start(const struct tb_settings *settings);
/* The target is this process, from its next execve on. */
void tb_tasks_set_target(uint32_t pid);
/* Catches up with the perf ring. False when records were lost, after which no count is reliable. */
bool tb_tasks_update(void);

uint32_t tb_tasks_running_pid(void);
uint32_t tb_tasks_running_tid(void);
/* NULL when the running task is not recorded. Call only as it enters user mode. */
struct tb_task *tb_tasks_running(void);
/* For struct tb_guest_kind. */
void tb_tasks_system_call(void);
bool tb_tasks_target_started(void);
uint32_t tb_tasks_uncounted_children(void);
/* NULL when the thread was not recorded. */
struct tb_task *tb_tasks_find(uint32_t tid);
/* The target's thread that took a fatal signal; where it struck them all, the last to run. */
uint32_t tb_tasks_signalled_tid(void);

#endif
