/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The command line of each recorded process and the name of each thread, as they last were. */
#ifndef BOCHS_INSTR_MODULE_TITLES_H
#define BOCHS_INSTR_MODULE_TITLES_H

#include "bochs-instr/recorder/recorder.h"
#include "perf_ring.h"

void tb_titles_start(void);

void tb_titles_fork(const struct tb_perf_record *record);
void tb_titles_exec(const struct tb_perf_record *record);
/* `task` is NULL if the thread is not recorded, or has not yet run. */
void tb_titles_rename(const struct tb_perf_record *record, const struct tb_task *task);
/* As a recorded thread first enters user mode, and again after each execve. */
void tb_titles_first_run(const struct tb_task *task, uint32_t pid, uint32_t tid);

/* At the trace's end, where they compress best. */
void tb_titles_write(struct tb_recorder *r);

#endif
