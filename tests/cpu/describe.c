/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "describe.h"

#include <glib.h>

#include "extensions.h"
#include "rules.h"

static enum value_type type_of(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *op)
{
    /* Zydis has no type for BF16, and takes its pairs for integers. */
    if (insn->mnemonic == ZYDIS_MNEMONIC_VDPBF16PS && op->id > 0)
        return BFLOAT16;
    switch (op->element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT16:
        return FLOAT16;
    case ZYDIS_ELEMENT_TYPE_FLOAT32:
        return FLOAT32;
    case ZYDIS_ELEMENT_TYPE_FLOAT64:
        return FLOAT64;
    case ZYDIS_ELEMENT_TYPE_FLOAT80:
        return FLOAT80;
    case ZYDIS_ELEMENT_TYPE_LONGBCD:
        return BCD;
    default:
        return op->element_size <= 8    ? INT8
               : op->element_size <= 16 ? INT16
               : op->element_size <= 32 ? INT32
                                        : INT64;
    }
}

static void add_input(struct probe *probe, enum storage storage, unsigned number,
                      enum value_type type)
{
    if (probe->ninputs < MAX_INPUTS)
        probe->inputs[probe->ninputs++] = (struct input){ storage, number, type };
}

static uint8_t number_of(ZydisRegister reg)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(reg);
    if (class == ZYDIS_REGCLASS_INVALID || class == ZYDIS_REGCLASS_IP)
        return NO_REGISTER;
    if (class == ZYDIS_REGCLASS_GPR8)
        reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    return ZydisRegisterGetId(reg);
}

static void add_register(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *op,
                         struct probe *probe)
{
    unsigned number = number_of(op->reg.value);
    switch (ZydisRegisterGetClass(op->reg.value)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        add_input(probe, IN_GPR, number, type_of(insn, op));
        break;
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        add_input(probe, IN_VECTOR, number, type_of(insn, op));
        if (insn->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX &&
            (op->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            probe->zero_extended |= 1 << number;
        break;
    case ZYDIS_REGCLASS_MASK:
        add_input(probe, IN_MASK, number, MASK);
        break;
    case ZYDIS_REGCLASS_MMX:
        add_input(probe, IN_MMX, number, type_of(insn, op));
        probe->traits |= USES_X87;
        break;
    case ZYDIS_REGCLASS_X87:
        add_input(probe, IN_X87, number, FLOAT80);
        break;
    case ZYDIS_REGCLASS_SEGMENT:
        probe->traits |= USES_SEGMENTS;
        break;
    default:
        break;
    }
}

static bool add_address(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *op,
                        struct probe *probe)
{
    g_assert(probe->naddresses < MAX_ADDRESSES);
    /* Zydis takes R13D for the base where the SIB byte says that there is none. */
    if (op->mem.base == ZYDIS_REGISTER_R13D && insn->raw.modrm.mod == 0 &&
        op->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
        return false;
    struct address address = { .displacement = op->mem.disp.value,
                               .nbytes = MAX(op->size / 8, 1),
                               .base = number_of(op->mem.base),
                               .index = number_of(op->mem.index),
                               .scale = op->mem.scale,
                               .nbits = insn->address_width };
    if (ZydisRegisterGetClass(op->mem.base) == ZYDIS_REGCLASS_IP)
        address.displacement += CODE_START + insn->length;
    else if (address.base != NO_REGISTER)
        address.nbits = ZydisRegisterGetWidth(insn->machine_mode, op->mem.base);
    if (op->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        address.vector_index_nbytes = insn->opcode & 1 ? 8 : 4;
    else if (address.base != NO_REGISTER && address.base == address.index)
        return false;
    else
        add_input(probe, IN_MEMORY, probe->naddresses, type_of(insn, op));
    probe->addresses[probe->naddresses++] = address;
    return true;
}

static bool add_operand(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *op,
                        struct probe *probe)
{
    if (op->type == ZYDIS_OPERAND_TYPE_REGISTER)
        add_register(insn, op, probe);
    if (op->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return true;
    if (op->mem.type != ZYDIS_MEMOP_TYPE_AGEN || insn->mnemonic != ZYDIS_MNEMONIC_LEA)
        return add_address(insn, op, probe);
    return true;
}

bool describe(const struct decoded *decoded, struct probe *probe)
{
    const ZydisDecodedInstruction *insn = &decoded->insn;
    probe->mnemonic = insn->mnemonic;
    probe->length = insn->length;
    memcpy(probe->bytes, decoded->bytes, insn->length);
    features_needed(insn, &probe->features);
    for (unsigned i = 0; i < insn->operand_count; i++)
        if (!add_operand(insn, &decoded->operands[i], probe))
            return false;

    if (insn->meta.category == ZYDIS_CATEGORY_X87_ALU ||
        insn->meta.category == ZYDIS_CATEGORY_FCMOV || insn->meta.category == ZYDIS_CATEGORY_MMX)
        probe->traits |= USES_X87;
    if (insn->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER || insn->mnemonic == ZYDIS_MNEMONIC_VZEROALL)
        probe->zero_extended = probe->mode_nbits == 64 ? 0xffff : 0xff;
    if (insn->mnemonic == ZYDIS_MNEMONIC_CLZERO)
        probe->addresses[probe->naddresses++] =
            (struct address){ .nbytes = 64, .index = NO_REGISTER, .nbits = insn->address_width };
    return rules_apply(decoded, probe);
}
