/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that the emulator tells the module, but for the events of ring.h. */
#ifndef BOCHS_INSTR_MODULE_MODULE_H
#define BOCHS_INSTR_MODULE_MODULE_H

#include "bochs-instr/ring/ring.h"
#include "bochs-instr/settings/engine.h"

/* Each returns NULL, or a message that lasts. */
const char *tb_module_set(const char *assignment);
const char *tb_module_start(void);

/* After the start: whether to set the hooks for data accesses. */
bool tb_module_wants_accesses(void);
/* After the start: the seed of the stress mode, or 0. */
uint64_t tb_module_stress_seed(void);
/* After the start, whether or not anything is recorded. */
const struct tb_engine_settings *tb_module_engine(void);
/* After the start: one line for the user, which changes neither the trace nor the exit status. */
void tb_module_notice(const char *text);

/* The simulation has ended: by itself, by a failure, or as tb_emulator_request_stop() asked. */
void tb_module_end(bool powered_off);

/* Returns whether the superblocks that run until the next tb_module_leave_user() are wanted. */
bool tb_module_enter_user(void);
void tb_module_leave_user(bool is_system_call, uint64_t next_vaddr, uint64_t sp);

/* User code was decoded. Returns whether to call the next function each time that it starts. */
bool tb_module_superblock(const struct tb_superblock *superblock);
/* Returns as tb_module_enter_user() does. */
bool tb_module_watched_superblock(uint64_t vaddr);

void tb_module_interrupt(void);
void tb_module_cr3_written(void);
void tb_module_port_written(uint16_t port, uint32_t value);
void tb_module_halt(void);
void tb_module_reset(void);

#endif
