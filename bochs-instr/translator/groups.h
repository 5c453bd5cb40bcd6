/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the accesses that can share a check of the TLB: those that lie near each other. */
#ifndef BOCHS_INSTR_TRANSLATOR_GROUPS_H
#define BOCHS_INSTR_TRANSLATOR_GROUPS_H

#include "decode.h"

/* For instructions that are translated together. Sets `group` in their accesses. */
void tb_group_accesses(struct tb_insn *insns, unsigned start, unsigned end);

#endif
