/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Encodes the few forms of x86-64 that the translator needs. */
#ifndef BOCHS_INSTR_TRANSLATOR_ASSEMBLER_H
#define BOCHS_INSTR_TRANSLATOR_ASSEMBLER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    TB_RAX,
    TB_RCX,
    TB_RDX,
    TB_RBX,
    TB_RSP,
    TB_RBP,
    TB_RSI,
    TB_RDI,
    TB_R8,
    TB_R9,
    TB_R10,
    TB_R11,
    TB_R12,
    TB_R13,
    TB_R14,
    TB_R15,
    TB_NREGISTERS,
    TB_NEEDS_REX = 0x20, /* added to a byte register: 4 to 7 are then SPL to DIL, not AH to BH */
    TB_NO_REGISTER = 0x40,
};

/* Opcodes, of the form that takes a whole register. Where there is one for bytes, it is 1 less. */
enum {
    TB_OP_OR = 0x0b,
    TB_OP_SBB = 0x1b,
    TB_OP_XOR = 0x33,
    TB_OP_CMP = 0x3b,
    TB_OP_ARITHMETIC_IMM32 = 0x81,
    TB_OP_ARITHMETIC_IMM8 = 0x83,
    TB_OP_STORE = 0x89,
    TB_OP_LOAD = 0x8b,
    TB_OP_LEA = 0x8d,
    TB_OP_SHIFT_IMM8 = 0xc1,
    TB_OP_STORE_IMM = 0xc7,
    TB_OP_SHIFT_ONCE = 0xd1,
    TB_OP_UNARY = 0xf7,
    TB_OP_INDIRECT = 0xff,
    TB_OP_SET = 0x0f90,
    TB_OP_MXCSR = 0x0fae,
    TB_OP_MOVZX_BYTE = 0x0fb6,
    TB_OP_MOVZX_WORD = 0x0fb7,
};

/* What the register field selects, for the opcodes that stand for a group. */
enum { TB_ADD, TB_OR, TB_AND = 4, TB_CMP = 7 };
enum { TB_ROL, TB_ROR, TB_RCL, TB_RCR, TB_SAR = 7 };
enum { TB_NOT = 2, TB_DIV = 6, TB_IDIV };
enum { TB_JMP = 4 };

/* Conditions, as Jcc numbers them, and two more for the other short jumps. */
enum tb_condition {
    TB_IF_OVERFLOW = 0,
    TB_IF_BELOW = 2,
    TB_IF_EQUAL = 4,
    TB_IF_NOT_EQUAL = 5,
    TB_IF_BELOW_OR_EQUAL = 6,
    TB_IF_NOT_SIGN = 9,
    TB_ALWAYS = 16,
    TB_IF_RCX_ZERO,
    TB_IF_ECX_ZERO,
};

/* The bytes from `start` on will run at `origin`. */
struct tb_code {
    uint8_t *start, *next;
    const uint8_t *origin;
};

/* A ModRM operand: the register `base`, or memory. */
struct tb_rm {
    bool is_memory;
    uint8_t base, index, scale_shift;
    int32_t displacement;
};

/* The fields of a VEX or EVEX prefix that name no register. */
struct tb_vex {
    uint8_t map, pp, w, length;
    bool is_evex, zeroes, broadcasts;
    uint8_t mask;
};

static inline struct tb_rm tb_register(unsigned number)
{
    return (struct tb_rm){ false, number, TB_NO_REGISTER, 0, 0 };
}

static inline struct tb_rm tb_indexed(unsigned base, unsigned index, int32_t displacement)
{
    return (struct tb_rm){ true, base, index, 0, displacement };
}

static inline struct tb_rm tb_at(unsigned base, int32_t displacement)
{
    return tb_indexed(base, TB_NO_REGISTER, displacement);
}

/* These two are for static data, which the program is linked to have in the lowest 2 GiB. */
static inline struct tb_rm tb_static(const void *data)
{
    return tb_at(TB_NO_REGISTER, (int32_t)(uintptr_t)data);
}

static inline struct tb_rm tb_element(const void *table_of_words, unsigned index)
{
    return (struct tb_rm){ true, TB_NO_REGISTER, index, 3, (int32_t)(uintptr_t)table_of_words };
}

static inline const uint8_t *tb_here(const struct tb_code *code)
{
    return code->origin + (code->next - code->start);
}

/* Writes a whole word, so the buffer needs that much to spare. */
static inline void tb_emit_number(struct tb_code *code, uint64_t value, unsigned nbytes)
{
    memcpy(code->next, &value, sizeof value);
    code->next += nbytes;
}

static inline void tb_emit_byte(struct tb_code *code, unsigned byte)
{
    *code->next++ = byte;
}

/* `nbytes` is the operand size: 2 and 8 add a prefix. `opcode` has its escape bytes. */
void tb_emit(struct tb_code *code, unsigned nbytes, uint32_t opcode, unsigned reg, struct tb_rm rm);
/* The same, but takes the opcode for bytes if `nbytes` is 1. */
void tb_emit_sized(struct tb_code *code, unsigned nbytes, uint32_t opcode, unsigned reg,
                   struct tb_rm rm);
/* For an opcode whose low bits name the register. */
void tb_emit_short(struct tb_code *code, unsigned nbytes, uint32_t opcode, unsigned reg);
void tb_emit_vex(struct tb_code *code, struct tb_vex vex, unsigned opcode, unsigned reg,
                 unsigned vvvv, struct tb_rm rm);
void tb_emit_arithmetic(struct tb_code *code, unsigned nbytes, unsigned operation, struct tb_rm rm,
                        int32_t value);

/* None of these changes the flags. */
void tb_emit_load(struct tb_code *code, unsigned reg, struct tb_rm rm);
void tb_emit_store(struct tb_code *code, struct tb_rm rm, unsigned reg);
void tb_emit_constant(struct tb_code *code, unsigned reg, uint64_t value);
void tb_emit_store_constant(struct tb_code *code, unsigned nbytes, struct tb_rm rm, int32_t value);
void tb_emit_advance(struct tb_code *code, unsigned reg, int32_t distance);
void tb_emit_rotate_right(struct tb_code *code, unsigned reg, unsigned source, unsigned nbits);
void tb_emit_shift_right(struct tb_code *code, unsigned reg, unsigned count_reg);

/* To a known address. The jumps on RCX reach only 128 bytes. */
void tb_emit_jump(struct tb_code *code, enum tb_condition condition, const uint8_t *target);
void tb_emit_call(struct tb_code *code, const uint8_t *target);
/* Forward, to where tb_land() is called: by at most 127 bytes, or by any distance. */
struct tb_label {
    uint8_t *after;
    unsigned nbytes;
};
struct tb_label tb_emit_skip(struct tb_code *code, enum tb_condition condition);
struct tb_label tb_emit_leap(struct tb_code *code, enum tb_condition condition);
struct tb_label tb_emit_leap_if_rcx_zero(struct tb_code *code);
void tb_land(struct tb_code *code, struct tb_label label);

#endif
