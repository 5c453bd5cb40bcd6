/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides how each instruction is translated, if it is. */
#ifndef BOCHS_INSTR_TRANSLATOR_DECODE_H
#define BOCHS_INSTR_TRANSLATOR_DECODE_H

#include "gate.h"
#include "host.h"
#include "libtrace/include/accesses.h"

enum tb_form {
    TB_FORM_HANDLER, /* it is left to the interpreter */
    TB_FORM_NOTHING,
    TB_FORM_PREFETCH,
    TB_FORM_COPY, /* the host runs the same instruction, on other registers and another address */
    TB_FORM_LEA,
    TB_FORM_EXCHANGE_MEMORY,
    TB_FORM_BIT_SCAN,
    TB_FORM_DIVIDE,
    TB_FORM_PUSH,
    TB_FORM_POP,
    TB_FORM_LEAVE,
    TB_FORM_BRANCH,
    /* These end a superblock. */
    TB_FORM_JUMP,
    TB_FORM_CALL,
    TB_FORM_RETURN,
};

/* How the flags that the manuals leave undefined are made equal to Bochs's. */
enum tb_repair {
    TB_REPAIR_NONE,
    TB_REPAIR_LOGIC,
    TB_REPAIR_BIT_TEST,
    TB_REPAIR_COUNT_ZEROS,
    TB_REPAIR_KEEP_PARITY,
    TB_REPAIR_EXTRACT,
    TB_REPAIR_MULTIPLY,
    TB_REPAIR_SHIFT_LEFT,
    TB_REPAIR_SHIFT_RIGHT,
    TB_REPAIR_SHIFT_SIGNED,
    TB_REPAIR_SHIFT_RIGHT_DOUBLE,
    TB_REPAIR_ROTATE_LEFT,
    TB_REPAIR_ROTATE_RIGHT,
};

/* Accesses that share one check of the TLB, which the first of them makes. */
struct tb_group {
    enum { TB_GROUP_NONE, TB_GROUP_LEADS, TB_GROUP_FOLLOWS } role;
    uint8_t number;
    /* Only the leader knows the rest. */
    uint8_t last_nth;
    bool writes;
    int16_t low, high; /* all their bytes, from its own address */
};

struct tb_access {
    enum tr_access_kind kind;
    uint8_t nbytes;  /* 0 if there is none */
    bool is_aligned; /* or else it faults */
    struct tb_group group;
};

struct tb_insn {
    enum tb_form form;
    enum tb_vectors vectors;
    enum tb_repair repair;
    bool counts_by_cl; /* a count of 0 leaves the flags as they were */
    bool has_high_byte;
    uint16_t written_registers; /* a bit for each, but for a stack pointer that only has a move */
    int32_t sp_move;
    const uint8_t *bytes;
    uint64_t end;    /* the next instruction's address */
    uint64_t target; /* of a direct branch */

    const ZydisDecodedOperand *memory; /* the explicit operand, or NULL */
    struct tb_access access, stack;

    ZydisDecodedInstruction z;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Borrows both. */
void tb_decode_start(const struct tb_guest *guest, const struct tb_host *host);
void tb_decode(const struct tb_source *source, struct tb_insn *insns);

static inline bool tb_is_general(ZydisRegister reg)
{
    return reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_R15;
}

static inline bool tb_is_high_byte(ZydisRegister reg)
{
    return reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
}

/* The whole register of which a general one is a part. */
static inline unsigned tb_number_of(ZydisRegister reg)
{
    if (reg >= ZYDIS_REGISTER_AX)
        return (reg - ZYDIS_REGISTER_AX) % TB_NREGISTERS;
    return reg - (reg < ZYDIS_REGISTER_AH ? ZYDIS_REGISTER_AL : ZYDIS_REGISTER_AH);
}

static inline bool tb_has_segment(const struct tb_insn *insn)
{
    ZydisRegister segment = insn->memory->mem.segment;
    return segment == ZYDIS_REGISTER_FS || segment == ZYDIS_REGISTER_GS;
}

/* With the instruction's own address, where it is relative to that. */
static inline uint64_t tb_displacement_of(const struct tb_insn *insn)
{
    const ZydisDecodedOperandMem *mem = &insn->memory->mem;
    return (mem->base && !tb_is_general(mem->base) ? insn->end : 0) + mem->disp.value;
}

/* These two give the address of the access to the stack. */
static inline unsigned tb_stack_register_of(const struct tb_insn *insn)
{
    return insn->form == TB_FORM_LEAVE ? TB_RBP : TB_RSP;
}

static inline int32_t tb_stack_offset_of(const struct tb_insn *insn)
{
    return insn->stack.kind == TR_ACCESS_WRITE ? -insn->stack.nbytes : 0;
}

static inline bool tb_is_direct(const struct tb_insn *insn)
{
    return insn->z.raw.imm[0].is_relative;
}

#endif
