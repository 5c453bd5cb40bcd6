/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the events of probed instructions into marks, each just before its instruction. */
#ifndef BOCHS_INSTR_RECORDER_PROBES_H
#define BOCHS_INSTR_RECORDER_PROBES_H

#include "bochs-instr/ring/events.h"
#include "bochs-instr/symbols/address_space.h"
#include "recorder.h"

struct tb_probes;

void tb_probes_free(struct tb_probes *probes);
/* Has the sites watched that were just mapped there. */
void tb_probes_map(struct tb_probes *probes, const struct tb_address_space *space, uint64_t vaddr,
                   uint64_t nbytes);

void tb_probes_take(struct tb_recorder *r, enum tb_number_kind kind, unsigned index,
                    uint64_t value);
/* Whether the running superblock needs the slow path. */
bool tb_probes_are_pending(const struct tb_recorder *r);
/* It is over, and none of it has retired yet. */
void tb_probes_arrive(struct tb_recorder *r);
/* Marks its hits up to and including those at this instruction. Returns the next that has any. */
unsigned tb_probes_put(struct tb_recorder *r, unsigned nth);
/* It stopped at this address. Returns whether hits are left, which are that instruction's. */
bool tb_probes_cut(struct tb_recorder *r, uint64_t vaddr);
/* The thread enters the kernel, and will go on at this address. */
void tb_probes_interrupt(struct tb_recorder *r, uint64_t vaddr);

#endif
