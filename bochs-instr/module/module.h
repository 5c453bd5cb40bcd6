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
/* After the start: whether to tell of physical addresses too. */
bool tb_module_wants_pages(void);
/* After the start: whether the kernel's code may be wanted, and if so whether apart from any
 * thread. */
bool tb_module_wants_kernel(void);
bool tb_module_kernel_is_a_process(void);
/* After the start: the seed of the stress mode, or 0. */
uint64_t tb_module_stress_seed(void);
/* After the start, whether or not anything is recorded. */
const struct tb_engine_settings *tb_module_engine(void);
/* After the start: one line for the user, which changes neither the trace nor the exit status. */
void tb_module_notice(const char *text);

/* The simulation has ended: by itself, by a failure, or as tb_emulator_request_stop() asked. */
void tb_module_end(bool powered_off);

/* Control passes to the kernel: from user code, or to one of its own handlers. */
struct tb_entry {
    bool is_from_user, was_recorded; /* the code that it leaves */
    bool is_request;                 /* by an instruction that retired */
    bool is_interrupt;               /* by a device. Otherwise the next two say why */
    enum tr_cause_kind kind;
    uint32_t number;
    uint64_t next_vaddr, sp;
    uint64_t nretired; /* instructions of all code so far */
};

/* Each of these returns whether the superblocks that run from now on are wanted. */
bool tb_module_restart_kernel(void);
bool tb_module_enter_kernel(const struct tb_entry *entry);
/* A far branch within the kernel, which may end an interrupt. */
bool tb_module_return_to_kernel(uint64_t sp, uint64_t nretired);
bool tb_module_enter_user(uint64_t nretired);
/* One starts of which either function below said so. */
bool tb_module_watched_superblock(uint64_t vaddr, uint64_t nretired);

/* User code was decoded, or the kernel's if that is wanted. */
bool tb_module_superblock(const struct tb_superblock *superblock);

struct tb_kernel_insn {
    uint64_t vaddr;
    const uint8_t *bytes;
    unsigned nbytes;
    bool is_first; /* of its superblock */
};

/* An instruction of the kernel's was decoded. Returns whether to watch its superblock. */
bool tb_module_watches_kernel(const struct tb_kernel_insn *insn);

void tb_module_cr3_written(void);
void tb_module_port_written(uint16_t port, uint32_t value);
void tb_module_halt(void);
void tb_module_reset(void);

#endif
