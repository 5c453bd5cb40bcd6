/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "assembler.h"

#include <glib.h>

enum { REX = 0x40, REX_W = 8, OPERAND_SIZE = 0x66, ADDRESS_SIZE = 0x67, HAS_SIB = 4, NO_BASE = 5 };

#define LONG_NOP 0x841f0f

static unsigned bit(unsigned value, unsigned nth)
{
    return value >> nth & 1;
}

static bool fits_byte(int64_t value)
{
    return value == (int8_t)value;
}

/* EVEX scales a one-byte displacement, so it gets none. */
static void emit_operands(struct tb_code *code, unsigned reg, struct tb_rm rm, bool may_shorten)
{
    unsigned field = (reg & 7) << 3, base = rm.base & 7;
    unsigned sib = rm.scale_shift << 6 | (rm.index == TB_NO_REGISTER ? HAS_SIB : rm.index & 7) << 3;
    if (!rm.is_memory) {
        tb_emit_byte(code, 0xc0 | field | base);
        return;
    }
    if (rm.base == TB_NO_REGISTER) {
        tb_emit_number(code, field | HAS_SIB | (sib | NO_BASE) << 8, 2);
        tb_emit_number(code, rm.displacement, 4);
        return;
    }
    unsigned mod = !rm.displacement && base != NO_BASE                               ? 0
                   : !rm.displacement || (may_shorten && fits_byte(rm.displacement)) ? 1
                                                                                     : 2;
    if (rm.index != TB_NO_REGISTER || base == HAS_SIB)
        tb_emit_number(code, mod << 6 | field | HAS_SIB | (sib | base) << 8, 2);
    else
        tb_emit_byte(code, mod << 6 | field | base);
    tb_emit_number(code, rm.displacement, mod * mod);
}

static void emit_opcode(struct tb_code *code, unsigned nbytes, uint32_t opcode, unsigned reg,
                        struct tb_rm rm)
{
    unsigned rex =
        (nbytes == 8) * REX_W | bit(reg, 3) << 2 | bit(rm.index, 3) << 1 | bit(rm.base, 3);
    if (nbytes == 2)
        tb_emit_byte(code, OPERAND_SIZE);
    if (rex || ((reg | rm.base) & TB_NEEDS_REX))
        tb_emit_byte(code, REX | rex);
    if (opcode >> 16)
        tb_emit_byte(code, opcode >> 16);
    if (opcode >> 8)
        tb_emit_byte(code, opcode >> 8);
    tb_emit_byte(code, opcode);
}

void tb_emit(struct tb_code *code, unsigned nbytes, uint32_t opcode, unsigned reg, struct tb_rm rm)
{
    emit_opcode(code, nbytes, opcode, reg, rm);
    emit_operands(code, reg, rm, true);
}

void tb_emit_sized(struct tb_code *code, unsigned nbytes, uint32_t opcode, unsigned reg,
                   struct tb_rm rm)
{
    tb_emit(code, nbytes, opcode - (nbytes == 1), reg, rm);
}

void tb_emit_short(struct tb_code *code, unsigned nbytes, uint32_t opcode, unsigned reg)
{
    emit_opcode(code, nbytes, opcode | (reg & 7), 0, tb_register(reg));
}

void tb_emit_vex(struct tb_code *code, struct tb_vex vex, unsigned opcode, unsigned reg,
                 unsigned vvvv, struct tb_rm rm)
{
    unsigned x = rm.is_memory ? bit(rm.index, 3) : bit(rm.base, 4);
    unsigned rxb = (bit(reg, 3) << 7 | x << 6 | bit(rm.base, 3) << 5) ^ 0xe0;
    unsigned second = vex.w << 7 | (~vvvv & 15) << 3 | vex.pp;
    if (vex.is_evex) {
        tb_emit_byte(code, 0x62);
        tb_emit_byte(code, rxb | !bit(reg, 4) << 4 | vex.map);
        tb_emit_byte(code, second | 4);
        tb_emit_byte(code, vex.zeroes << 7 | vex.length << 5 | vex.broadcasts << 4 |
                               !bit(vvvv, 4) << 3 | vex.mask);
    } else {
        tb_emit_byte(code, 0xc4);
        tb_emit_byte(code, rxb | vex.map);
        tb_emit_byte(code, second | vex.length << 2);
    }
    tb_emit_byte(code, opcode);
    emit_operands(code, reg, rm, !vex.is_evex);
}

void tb_emit_arithmetic(struct tb_code *code, unsigned nbytes, unsigned operation, struct tb_rm rm,
                        int32_t value)
{
    bool is_short = nbytes > 1 && fits_byte(value);
    tb_emit_sized(code, nbytes, is_short ? TB_OP_ARITHMETIC_IMM8 : TB_OP_ARITHMETIC_IMM32,
                  operation, rm);
    tb_emit_number(code, value, is_short ? 1 : MIN(nbytes, 4));
}

void tb_emit_load(struct tb_code *code, unsigned reg, struct tb_rm rm)
{
    tb_emit(code, 8, TB_OP_LOAD, reg, rm);
}

void tb_emit_store(struct tb_code *code, struct tb_rm rm, unsigned reg)
{
    tb_emit(code, 8, TB_OP_STORE, reg, rm);
}

void tb_emit_constant(struct tb_code *code, unsigned reg, uint64_t value)
{
    unsigned nbytes = value >> 32 ? 8 : 4;
    if (nbytes == 8 && (int64_t)value == (int32_t)value) {
        tb_emit_store_constant(code, 8, tb_register(reg), (int32_t)value);
        return;
    }
    tb_emit_short(code, nbytes, 0xb8, reg);
    tb_emit_number(code, value, nbytes);
}

void tb_emit_store_constant(struct tb_code *code, unsigned nbytes, struct tb_rm rm, int32_t value)
{
    tb_emit_sized(code, nbytes, TB_OP_STORE_IMM, 0, rm);
    tb_emit_number(code, value, MIN(nbytes, 4));
}

void tb_emit_advance(struct tb_code *code, unsigned reg, int32_t distance)
{
    tb_emit(code, 8, TB_OP_LEA, reg, tb_at(reg, distance));
}

void tb_emit_rotate_right(struct tb_code *code, unsigned reg, unsigned source, unsigned nbits)
{
    const struct tb_vex rorx = { .map = 3, .pp = 3, .w = 1 };
    tb_emit_vex(code, rorx, 0xf0, reg, 0, tb_register(source));
    tb_emit_byte(code, nbits);
}

void tb_emit_shift_right(struct tb_code *code, unsigned reg, unsigned count_reg)
{
    const struct tb_vex shrx = { .map = 2, .pp = 3, .w = 1 };
    tb_emit_vex(code, shrx, 0xf7, reg, count_reg, tb_register(reg));
}

struct tb_label tb_emit_skip(struct tb_code *code, enum tb_condition condition)
{
    if (condition == TB_IF_ECX_ZERO)
        tb_emit_byte(code, ADDRESS_SIZE);
    tb_emit_number(code,
                   condition > TB_ALWAYS    ? 0xe3
                   : condition == TB_ALWAYS ? 0xeb
                                            : 0x70 | condition,
                   2);
    return (struct tb_label){ code->next, 1 };
}

struct tb_label tb_emit_leap(struct tb_code *code, enum tb_condition condition)
{
    if (condition == TB_ALWAYS)
        tb_emit_number(code, 0xe9, 5);
    else
        tb_emit_number(code, 0x800f | condition << 8, 6);
    return (struct tb_label){ code->next, 4 };
}

static void aim(struct tb_label label, int64_t distance)
{
    g_assert(label.nbytes > 1 || fits_byte(distance));
    memcpy(label.after - label.nbytes, &distance, label.nbytes);
}

void tb_land(struct tb_code *code, struct tb_label label)
{
    aim(label, code->next - label.after);
}

/* JRCXZ cannot reach far, so it lands inside a long NOP whose last five bytes are a jump. */
struct tb_label tb_emit_leap_if_rcx_zero(struct tb_code *code)
{
    struct tb_label is_zero = tb_emit_skip(code, TB_IF_RCX_ZERO);
    tb_emit_number(code, LONG_NOP, 3);
    tb_land(code, is_zero);
    return tb_emit_leap(code, TB_ALWAYS);
}

void tb_emit_jump(struct tb_code *code, enum tb_condition condition, const uint8_t *target)
{
    bool is_short = condition > TB_ALWAYS || fits_byte(target - tb_here(code) - 2);
    struct tb_label label = (is_short ? tb_emit_skip : tb_emit_leap)(code, condition);
    aim(label, target - tb_here(code));
}

void tb_emit_call(struct tb_code *code, const uint8_t *target)
{
    tb_emit_byte(code, 0xe8);
    tb_emit_number(code, target - tb_here(code) - 4, 4);
}
