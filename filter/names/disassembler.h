/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Capstone, for display only: no count depends on it. */
#ifndef FILTER_NAMES_DISASSEMBLER_H
#define FILTER_NAMES_DISASSEMBLER_H

#include "filter/base/failure.h"
#include "libtrace/include/model.h"

enum tr_syntax { TR_SYNTAX_ATT, TR_SYNTAX_INTEL };

struct tr_disassembler;
struct cs_insn;

/* NULL on failure. */
struct tr_disassembler *tr_disassembler_new(enum tr_syntax syntax, GError **error);
void tr_disassembler_free(struct tr_disassembler *disassembler);

/* Lasts until the next call. NULL if Capstone does not know it, or finds another length. */
const struct cs_insn *tr_decode(struct tr_disassembler *disassembler, const struct tr_insn *insn,
                                uint64_t address);
/* For the caller to free. What cannot be decoded reads ".byte 0x62, ...". */
char *tr_disassemble(struct tr_disassembler *disassembler, const struct tr_insn *insn,
                     uint64_t address);

#endif
