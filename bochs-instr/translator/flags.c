/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A repair uses only behaviour that the manuals define, so it is right on any host. */
#include "flags.h"

#include <glib.h>

enum { SAHF = 0x9e, LAHF = 0x9f, XCHG_RAX = 0x90 };
enum { SHIFTED = TB_OF | TB_AF, NOT_CARRY = TB_ALL_FLAGS & ~TB_CF };

static const struct {
    uint16_t wrong; /* on the host, without the repair */
    uint16_t kept;  /* by Bochs, from before the instruction */
} repairs[] = {
    [TB_REPAIR_NONE] = { 0, 0 },
    [TB_REPAIR_LOGIC] = { TB_AF, 0 },
    [TB_REPAIR_BIT_TEST] = { NOT_CARRY, NOT_CARRY },
    [TB_REPAIR_COUNT_ZEROS] = { NOT_CARRY & ~TB_ZF, NOT_CARRY & ~TB_ZF },
    [TB_REPAIR_KEEP_PARITY] = { TB_AF | TB_PF, TB_PF },
    [TB_REPAIR_EXTRACT] = { TB_AF | TB_PF | TB_SF, 0 },
    [TB_REPAIR_MULTIPLY] = { NOT_CARRY & ~TB_OF, 0 },
    [TB_REPAIR_SHIFT_LEFT] = { SHIFTED, 0 },
    [TB_REPAIR_SHIFT_RIGHT] = { SHIFTED, 0 },
    [TB_REPAIR_SHIFT_SIGNED] = { SHIFTED, 0 },
    [TB_REPAIR_SHIFT_RIGHT_DOUBLE] = { SHIFTED, 0 },
    [TB_REPAIR_ROTATE_LEFT] = { TB_OF, NOT_CARRY & ~TB_OF },
    [TB_REPAIR_ROTATE_RIGHT] = { TB_OF, NOT_CARRY & ~TB_OF },
};

void tb_emit_read_flags(struct tb_code *code)
{
    tb_emit_load(code, TB_RCX, tb_register(TB_RAX));
    tb_emit_byte(code, LAHF);
    tb_emit(code, 1, TB_OP_SET | TB_IF_OVERFLOW, 0, tb_register(TB_RAX));
    tb_emit_short(code, 8, XCHG_RAX, TB_RCX);
}

void tb_emit_write_flags(struct tb_code *code)
{
    tb_emit_short(code, 8, XCHG_RAX, TB_RCX);
    tb_emit_arithmetic(code, 1, TB_ADD, tb_register(TB_RAX), INT8_MAX);
    tb_emit_byte(code, SAHF);
    tb_emit_load(code, TB_RAX, tb_register(TB_RCX));
}

/* Those whose earlier values nothing can see afterwards. */
static unsigned overwritten_by(const struct tb_insn *insn)
{
    const ZydisAccessedFlags *flags = insn->z.cpu_flags;
    if (insn->counts_by_cl || !flags)
        return 0;
    if (insn->repair)
        return TB_ALL_FLAGS & ~repairs[insn->repair].kept;
    return flags->modified | flags->set_0 | flags->set_1;
}

void tb_flags_drop_dead_repairs(struct tb_insn *insns, unsigned ninsns)
{
    unsigned live = TB_ALL_FLAGS;
    for (struct tb_insn *insn = insns + ninsns; insn-- > insns;) {
        if (insn->form == TB_FORM_NOTHING || insn->form == TB_FORM_PREFETCH ||
            insn->form == TB_FORM_LEA)
            continue;
        if (insn->form != TB_FORM_COPY) {
            live = TB_ALL_FLAGS;
            continue;
        }
        unsigned overwritten = overwritten_by(insn);
        if (insn->z.meta.category == ZYDIS_CATEGORY_LOGICAL && (overwritten & TB_OF))
            overwritten = TB_ALL_FLAGS;
        if (!(live & repairs[insn->repair].wrong))
            insn->repair = TB_REPAIR_NONE;
        live = (live & ~overwritten) | (insn->z.cpu_flags ? insn->z.cpu_flags->tested : 0);
        if (insn->memory || insn->vectors)
            live = TB_ALL_FLAGS;
    }
}

static bool merges_images(enum tb_repair repair)
{
    return repair >= TB_REPAIR_LOGIC && repair <= TB_REPAIR_KEEP_PARITY;
}

void tb_emit_before_repair(struct tb_code *code, const struct tb_insn *insn)
{
    if (!merges_images(insn->repair) || !repairs[insn->repair].kept)
        return;
    tb_emit_read_flags(code);
    tb_emit(code, 4, TB_OP_STORE, TB_RCX, tb_in_frame(TB_FRAME_SAVED_FLAGS));
}

/* A wrong flag becomes what it was, if it is kept, and otherwise 0. */
static void emit_merge(struct tb_code *code, unsigned wrong, unsigned kept)
{
    tb_emit_read_flags(code);
    tb_emit_arithmetic(code, 4, TB_AND, tb_register(TB_RCX), ~(int32_t)tb_image_of_flags(wrong));
    if (kept) {
        struct tb_rm before = tb_in_frame(TB_FRAME_SAVED_FLAGS);
        tb_emit_arithmetic(code, 4, TB_AND, before, (int32_t)tb_image_of_flags(kept));
        tb_emit(code, 4, TB_OP_OR, TB_RCX, before);
    }
    tb_emit_write_flags(code);
}

static void emit_rotate_once(struct tb_code *code, unsigned nbytes, unsigned operation)
{
    tb_emit_sized(code, nbytes, TB_OP_SHIFT_ONCE, operation, tb_register(TB_RCX));
}

/* Puts CF in the top bit of RCX, and below it CF xor the OF that Bochs gives. */
static void emit_carry_and_overflow(struct tb_code *code, enum tb_repair repair, unsigned nbytes,
                                    struct tb_rm result)
{
    const struct tb_rm rcx = tb_register(TB_RCX);
    switch (repair) {
    case TB_REPAIR_MULTIPLY: /* OF is CF */
        tb_emit_constant(code, TB_RCX, 0);
        emit_rotate_once(code, nbytes, TB_RCR);
        break;
    case TB_REPAIR_SHIFT_LEFT: /* OF is CF xor the sign */
        tb_emit_sized(code, nbytes, TB_OP_LOAD, TB_RCX, result);
        emit_rotate_once(code, nbytes, TB_RCR);
        break;
    case TB_REPAIR_SHIFT_SIGNED: /* OF is 0 */
        tb_emit(code, 8, TB_OP_SBB, TB_RCX, rcx);
        break;
    default: /* OF is the xor of the result's two top bits */
        tb_emit(code, 8, TB_OP_SBB, TB_RCX, rcx);
        tb_emit_sized(code, nbytes, TB_OP_XOR, TB_RCX, result);
        if (repair == TB_REPAIR_SHIFT_RIGHT)
            break;
        tb_emit_arithmetic(code, nbytes, TB_CMP, result, 0);
        struct tb_label is_positive = tb_emit_skip(code, TB_IF_NOT_SIGN);
        tb_emit_sized(code, nbytes, TB_OP_UNARY, TB_NOT, rcx);
        tb_land(code, is_positive);
    }
}

static void emit_by_result(struct tb_code *code, enum tb_repair repair, unsigned nbytes,
                           struct tb_rm result)
{
    if (repair >= TB_REPAIR_ROTATE_LEFT) {
        /* The last step of the rotation, undone and done again. */
        tb_emit_sized(code, nbytes, TB_OP_LOAD, TB_RCX, result);
        emit_rotate_once(code, nbytes, repair == TB_REPAIR_ROTATE_LEFT ? TB_ROR : TB_ROL);
        emit_rotate_once(code, nbytes, repair == TB_REPAIR_ROTATE_LEFT ? TB_ROL : TB_ROR);
    } else if (repair == TB_REPAIR_EXTRACT) {
        tb_emit_arithmetic(code, nbytes, TB_CMP, result, 0);
    } else {
        emit_carry_and_overflow(code, repair, nbytes, result);
        tb_emit_arithmetic(code, nbytes, TB_CMP, result, 0);
        emit_rotate_once(code, nbytes, TB_ROL);
    }
}

void tb_emit_repair(struct tb_code *code, const struct tb_insn *insn, struct tb_rm result)
{
    unsigned nbytes = insn->operands[0].size / 8;
    if (merges_images(insn->repair)) {
        emit_merge(code, repairs[insn->repair].wrong, repairs[insn->repair].kept);
    } else if (insn->repair && insn->counts_by_cl) {
        /* RCX still holds the count, of which 5 or 6 bits matter. */
        struct tb_rm count = { true, TB_NO_REGISTER, TB_RCX, nbytes == 8 ? 2 : 3, 0 };
        tb_emit(code, 4, TB_OP_LEA, TB_RCX, count);
        tb_emit(code, 4, TB_OP_MOVZX_BYTE, TB_RCX, tb_register(TB_RCX));
        struct tb_label is_zero = tb_emit_skip(code, TB_IF_RCX_ZERO);
        emit_by_result(code, insn->repair, nbytes, result);
        tb_land(code, is_zero);
    } else if (insn->repair) {
        emit_by_result(code, insn->repair, nbytes, result);
    }
}
