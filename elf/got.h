/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How instructions refer to the slots of the GOT. */
#ifndef ELF_GOT_H
#define ELF_GOT_H

#include "libtrace/include/model.h"

/* The name under which a trace keeps `got_address`, for a module of 32-bit code. */
#define TR_GOT_SYMBOL "_GLOBAL_OFFSET_TABLE_"

/*
 * For a call, a jump or a load whose operand has the form of a GOT slot: that slot's address.
 * Otherwise 0. `address` is the instruction's, and all are as objdump shows them.
 */
uint64_t tr_got_slot_read_by(const struct tr_insn *insn, uint64_t address, uint64_t got_address);
/*
 * Of an instruction for which that gave a slot. 32-bit code reaches the GOT through any register,
 * so the operand may as well be a member of a large structure, or a local variable.
 */
bool tr_got_operand_is_doubtful(const struct tr_insn *insn);

#endif
