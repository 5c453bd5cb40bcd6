/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Capstone gives text, and Zydis facts (traits.h). No instruction count depends on Capstone, but
 * `--report mix` takes its mnemonics from it.
 */
#ifndef FILTER_NAMES_DISASSEMBLER_H
#define FILTER_NAMES_DISASSEMBLER_H

#include "filter/base/failure.h"
#include "libtrace/include/model.h"

enum tf_syntax { TF_SYNTAX_ATT, TF_SYNTAX_INTEL };

struct tf_disassembler;
struct cs_insn;

/* NULL on failure. */
struct tf_disassembler *tf_disassembler_new(enum tf_syntax syntax, GError **error);
void tf_disassembler_free(struct tf_disassembler *disassembler);

/* Lasts until the next call. NULL if Capstone does not know it, or finds another length. */
const struct cs_insn *tf_capstone_insn(struct tf_disassembler *disassembler,
                                       const struct tr_insn *insn, uint64_t address);
/* For the caller to free. What cannot be decoded reads ".byte 0x62, ...". */
char *tf_disassemble(struct tf_disassembler *disassembler, const struct tr_insn *insn,
                     uint64_t address);

#endif
