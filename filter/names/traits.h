/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What kind of thing an instruction is. Zydis tells, since Capstone's groups have many holes. */
#ifndef FILTER_NAMES_TRAITS_H
#define FILTER_NAMES_TRAITS_H

#include <Zydis/Zydis.h>
#include <stddef.h>

#include "libtrace/include/model.h"

#define TF_UNKNOWN "(unknown)"

/* Interned, in lower case; TF_UNKNOWN for what cannot be decoded. */
struct tf_traits {
    const char *mnemonic, *class, *extension;
};

/* False if Zydis does not know it, or finds another length. */
bool tf_insn_decode(const struct tr_insn *insn, ZydisDecodedInstruction *decoded,
                    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]);
struct tf_traits tf_insn_traits(const struct tr_insn *insn);
/* Where a direct branch, jump or call at `address` leads. False for all others. */
bool tf_insn_target(const struct tr_insn *insn, uint64_t address, uint64_t *target);
/* The first instruction in `bytes`, or else their first byte. Its kind is branch or plain. */
struct tr_insn tf_insn_from_bytes(const uint8_t *bytes, size_t nbytes, uint8_t bits);

#define TF_NO_REGISTER 16

/* General registers, by their numbers in the encoding. */
struct tf_register_use {
    uint16_t written; /* a bit for each that may change, counting what a callee may change */
    uint8_t copied;   /* the source of a move from one whole register to another */
    uint8_t target;   /* of a call or jump through a register */
};

struct tf_register_use tf_insn_register_use(const struct tr_insn *insn);

#endif
