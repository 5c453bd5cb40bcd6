/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The guest's arithmetic flags live in the host's. They equal Bochs's, undefined ones included,
 * wherever translated code can be left or an instruction reads them.
 */
#ifndef BOCHS_INSTR_TRANSLATOR_FLAGS_H
#define BOCHS_INSTR_TRANSLATOR_FLAGS_H

#include "decode.h"

enum {
    TB_CF = ZYDIS_CPUFLAG_CF,
    TB_PF = ZYDIS_CPUFLAG_PF,
    TB_AF = ZYDIS_CPUFLAG_AF,
    TB_ZF = ZYDIS_CPUFLAG_ZF,
    TB_SF = ZYDIS_CPUFLAG_SF,
    TB_OF = ZYDIS_CPUFLAG_OF,
    TB_ALL_FLAGS = TB_CF | TB_PF | TB_AF | TB_ZF | TB_SF | TB_OF,
};

/* An image of the flags has OF in its low byte, and the others as LAHF puts them in the next. */
static inline uint32_t tb_image_of_flags(uint32_t flags)
{
    return (flags & 0xff) << 8 | !!(flags & TB_OF);
}

static inline uint32_t tb_flags_of_image(uint32_t image)
{
    return (image >> 8 & 0xff & TB_ALL_FLAGS) | (image & 1) * TB_OF;
}

/* Between the flags and an image in RCX. Writing them spoils it. */
void tb_emit_read_flags(struct tb_code *code);
void tb_emit_write_flags(struct tb_code *code);

/* Drops the repairs that nothing would see, in instructions that are translated together. */
void tb_flags_drop_dead_repairs(struct tb_insn *insns, unsigned ninsns);
/* Around the instruction. Both use RCX, which `result` must not. */
void tb_emit_before_repair(struct tb_code *code, const struct tb_insn *insn);
void tb_emit_repair(struct tb_code *code, const struct tb_insn *insn, struct tb_rm result);

#endif
