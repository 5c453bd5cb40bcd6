/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Encodes a guest's instruction again, for the host's registers and the host's address. */
#include <glib.h>

#include "emitter.h"
#include "flags.h"

enum { MOV_OFFSET = 0xa0, INC_SHORT = 0x40, DEC_SHORT = 0x48 };

/* A scratch register that stands in for one of the guest's during the instruction. */
struct loan {
    uint8_t guest_register, reg;
    bool is_read, is_written;
};

struct copy {
    const struct tb_insn *insn;
    struct loan loans[4];
    unsigned nloans, nscratch_taken;
    unsigned reg, vvvv, in_opcode;
    struct tb_rm rm, result;
};

/* No REX prefix can go with a high byte, so the other registers must then be among the first 8. */
static bool needs_loan(const struct copy *c, const ZydisDecodedOperand *operand)
{
    unsigned number = tb_number_of(operand->reg.value);
    struct tb_rm home = tb_home_of(number);
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_NONE)
        return number == TB_RCX;
    return home.is_memory || (c->insn->has_high_byte && home.base >= TB_R8);
}

static struct loan *loan_for(struct copy *c, const ZydisDecodedOperand *operand)
{
    static const uint8_t scratch[2][3] = { { TB_ADDRESS, TB_ENTRY, TB_RCX },
                                           { TB_ADDRESS, TB_RCX } };
    unsigned number = tb_number_of(operand->reg.value);
    for (struct loan *loan = c->loans; loan < c->loans + c->nloans; loan++)
        if (loan->guest_register == number)
            return loan;
    unsigned reg = number == TB_RCX ? TB_RCX : scratch[!!c->insn->memory][c->nscratch_taken++];
    c->loans[c->nloans] = (struct loan){ number, reg, false, false };
    return &c->loans[c->nloans++];
}

static unsigned place_register(struct copy *c, const ZydisDecodedOperand *operand)
{
    ZydisRegister name = operand->reg.value;
    if (!tb_is_general(name))
        return ZydisRegisterGetId(name);
    unsigned reg = tb_home_of(tb_number_of(name)).base;
    if (needs_loan(c, operand)) {
        struct loan *loan = loan_for(c, operand);
        loan->is_read |=
            operand->actions != ZYDIS_OPERAND_ACTION_WRITE || name < ZYDIS_REGISTER_EAX;
        loan->is_written |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
        reg = loan->reg;
    }
    if (tb_is_high_byte(name))
        return reg + TB_RSP;
    return name < ZYDIS_REGISTER_AX && reg >= TB_RSP ? reg | TB_NEEDS_REX : reg;
}

static void place_registers(struct copy *c)
{
    const struct tb_insn *insn = c->insn;
    for (unsigned n = 0; n < insn->z.operand_count; n++) {
        const ZydisDecodedOperand *operand = &insn->operands[n];
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            (!operand->encoding && !tb_is_general(operand->reg.value)))
            continue;
        unsigned reg = place_register(c, operand);
        if (n == 0)
            c->result = tb_register(reg);
        if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG)
            c->reg = reg;
        else if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
            c->rm = tb_register(reg);
        else if (operand->encoding == ZYDIS_OPERAND_ENCODING_NDSNDD)
            c->vvvv = reg;
        else if (operand->encoding == ZYDIS_OPERAND_ENCODING_OPCODE)
            c->in_opcode = reg;
    }
}

static bool borrows_address(const struct copy *c)
{
    return c->nscratch_taken && c->rm.index == TB_ADDRESS;
}

static void place_memory(struct tb_emitter *e, struct copy *c)
{
    c->rm = tb_emit_access(e, c->insn);
    if (c->insn->has_high_byte || borrows_address(c)) {
        tb_emit(&e->code, 8, TB_OP_LEA, TB_ENTRY, c->rm);
        c->rm = tb_at(TB_ENTRY, 0);
    }
    if (c->insn->memory == &c->insn->operands[0])
        c->result = c->rm;
}

/* LOCK goes: the guest has one processor, and the host's is slow to lock across two lines. */
static void emit_legacy(struct tb_code *code, const struct copy *c)
{
    static const uint32_t escapes[] = { 0, 0x0f00, 0x0f3800, 0x0f3a00 };
    const ZydisDecodedInstruction *z = &c->insn->z;
    for (unsigned n = 0; n < z->raw.prefix_count; n++) {
        uint8_t prefix = z->raw.prefixes[n].value;
        ZydisPrefixType type = z->raw.prefixes[n].type;
        if (prefix == 0x66 ? type != ZYDIS_PREFIX_TYPE_IGNORED
                           : (prefix | 1) == 0xf3 && type == ZYDIS_PREFIX_TYPE_MANDATORY)
            tb_emit_byte(code, prefix);
    }
    unsigned nbytes = (z->attributes & ZYDIS_ATTRIB_HAS_REX) && z->raw.rex.W ? 8 : 4;
    uint32_t opcode = escapes[z->opcode_map] | z->opcode;
    if (z->attributes & ZYDIS_ATTRIB_HAS_MODRM)
        tb_emit(code, nbytes, opcode, c->reg, c->rm);
    else if (opcode >> 2 == MOV_OFFSET >> 2)
        tb_emit(code, nbytes, (opcode & 2 ? TB_OP_STORE : TB_OP_LOAD) - !(opcode & 1), TB_RAX,
                c->rm);
    else if (opcode >> 4 == INC_SHORT >> 4)
        tb_emit(code, nbytes, TB_OP_INDIRECT, opcode >= DEC_SHORT, tb_register(c->in_opcode));
    else if (c->in_opcode != TB_NO_REGISTER)
        tb_emit_short(code, nbytes, opcode & ~7U, c->in_opcode);
    else
        tb_emit_short(code, nbytes, opcode, 0);
}

static void emit_vex(struct tb_code *code, const struct copy *c)
{
    const ZydisDecodedInstruction *z = &c->insn->z;
    const ZydisDecodedInstructionRawVex *v = &z->raw.vex;
    const ZydisDecodedInstructionRawEvex *ev = &z->raw.evex;
    struct tb_vex vex =
        z->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX
            ? (struct tb_vex){ v->m_mmmm, v->pp, v->W, v->L, false, false, false, 0 }
            : (struct tb_vex){ ev->mmm, ev->pp, ev->W, ev->L2 << 1 | ev->L,
                               true,    ev->z,  ev->b, ev->aaa };
    tb_emit_vex(code, vex, z->opcode, c->reg, c->vvvv, c->rm);
    if (!(z->attributes & ZYDIS_ATTRIB_HAS_MODRM))
        code->next--;
}

static void emit_immediate(struct tb_emitter *e, const struct tb_insn *insn)
{
    uint64_t value = insn->z.raw.imm[0].value.u;
    for (unsigned n = 0; n < insn->z.operand_count_visible; n++)
        if (insn->operands[n].encoding == ZYDIS_OPERAND_ENCODING_IS4)
            value = ZydisRegisterGetId(insn->operands[n].reg.value) << 4;
    tb_emit_number(&e->code, value, insn->z.raw.imm[0].size / 8);
}

/* Most instructions with a register in the frame are moves, which need no stand-in. */
static bool emit_move(struct tb_emitter *e, const struct tb_insn *insn)
{
    const ZydisDecodedOperand *to = &insn->operands[0], *from = &insn->operands[1];
    if (insn->z.mnemonic != ZYDIS_MNEMONIC_MOV || insn->memory || to->size < 32 ||
        from->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    unsigned number = tb_number_of(to->reg.value);
    struct tb_rm home = tb_home_of(number), source = tb_home_of(tb_number_of(from->reg.value));
    unsigned reg = home.is_memory ? TB_RCX : home.base;
    if (home.is_memory && !source.is_memory && to->size == 64)
        reg = source.base;
    else
        tb_emit(&e->code, to->size / 8, TB_OP_LOAD, reg, source);
    tb_emit_set(e, number, reg);
    return true;
}

void tb_emit_copy(struct tb_emitter *e, const struct tb_insn *insn)
{
    if (emit_move(e, insn))
        return;
    struct copy c = { .insn = insn,
                      .reg = insn->z.raw.modrm.reg,
                      .in_opcode = TB_NO_REGISTER,
                      .rm = tb_register(insn->z.raw.modrm.rm) };
    place_registers(&c);
    if (insn->memory)
        place_memory(e, &c);
    if (insn->repair == TB_REPAIR_MULTIPLY && insn->z.operand_count_visible == 1)
        c.result = tb_register(TB_RAX);
    tb_emit_before_repair(&e->code, insn);
    for (const struct loan *loan = c.loans; loan < c.loans + c.nloans; loan++)
        if (loan->is_read)
            tb_emit_load(&e->code, loan->reg, tb_home_of(loan->guest_register));
    (insn->z.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ? emit_legacy : emit_vex)(&e->code, &c);
    emit_immediate(e, insn);
    for (const struct loan *loan = c.loans; loan < c.loans + c.nloans; loan++)
        if (loan->is_written)
            tb_emit_set(e, loan->guest_register, loan->reg);
    tb_emit_repair(&e->code, insn, c.result);
}
