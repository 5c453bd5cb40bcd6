/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the recorder which file lies at each address of a guest that trrecord runs. */
#ifndef BOCHS_INSTR_MODULE_MAPPINGS_H
#define BOCHS_INSTR_MODULE_MAPPINGS_H

#include "bochs-instr/recorder/recorder.h"
#include "perf_ring.h"

void tb_mappings_start(const struct tb_settings *settings);

/* `process` is NULL when it is not recorded. */
void tb_mappings_add(const struct tb_perf_record *record, struct tb_process *process);
void tb_mappings_fork(const struct tb_perf_record *record);
void tb_mappings_exec(uint32_t pid);

/* As a recorded thread enters the kernel, and leaves it. */
void tb_mappings_system_call(uint32_t tid);
void tb_mappings_enter_user(struct tb_process *process, uint32_t pid, uint32_t tid);

/* Whether any process has mapped one of the host's files for writing. Safe in a signal handler. */
bool tb_mappings_may_dirty_files(void);

#endif
