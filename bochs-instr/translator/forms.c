/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The instructions that the host cannot simply repeat. Every stop comes before any effect. */
#include "emitter.h"
#include "flags.h"

static unsigned number_of(const struct tb_insn *insn, unsigned nth)
{
    return tb_number_of(insn->operands[nth].reg.value);
}

/* Where to compute a new value for a guest's register. */
static unsigned host_for(unsigned guest_register)
{
    struct tb_rm home = tb_home_of(guest_register);
    return home.is_memory ? TB_RCX : home.base;
}

static void emit_lea(struct tb_emitter *e, const struct tb_insn *insn)
{
    unsigned reg = host_for(number_of(insn, 0));
    tb_emit_address(e, insn, insn->z.operand_width / 8, reg);
    tb_emit_set(e, number_of(insn, 0), reg);
}

/* The host's XCHG would lock. */
static void emit_exchange_memory(struct tb_emitter *e, const struct tb_insn *insn)
{
    unsigned nbytes = insn->access.nbytes, number = number_of(insn, insn->memory == insn->operands);
    tb_emit(&e->code, 8, TB_OP_LEA, TB_ENTRY, tb_emit_access(e, insn));
    unsigned reg = tb_emit_get(e, number, TB_ADDRESS), rex = nbytes == 1 ? TB_NEEDS_REX : 0;
    tb_emit_sized(&e->code, nbytes, TB_OP_LOAD, TB_RCX, tb_at(TB_ENTRY, 0));
    tb_emit_sized(&e->code, nbytes, TB_OP_STORE, reg | rex, tb_at(TB_ENTRY, 0));
    tb_emit_sized(&e->code, nbytes, TB_OP_LOAD, reg | rex, tb_register(TB_RCX));
    tb_emit_set(e, number, reg);
}

/* In Bochs, a source of 0 changes nothing but ZF. Otherwise only PF may be set, by the result. */
static void emit_bit_scan(struct tb_emitter *e, const struct tb_insn *insn)
{
    struct tb_code *code = &e->code;
    const struct tb_rm rcx = tb_register(TB_RCX);
    struct tb_rm source = tb_emit_source(e, insn, 1);
    tb_emit_read_flags(code);
    tb_emit(code, insn->z.operand_width / 8, 0x0f00 | insn->z.opcode, TB_ADDRESS, source);
    struct tb_label has_bit = tb_emit_skip(code, TB_IF_NOT_EQUAL);
    tb_emit_arithmetic(code, 4, TB_OR, rcx, (int32_t)tb_image_of_flags(TB_ZF));
    tb_emit_write_flags(code);
    struct tb_label is_done = tb_emit_skip(code, TB_ALWAYS);
    tb_land(code, has_bit);
    tb_emit_set(e, number_of(insn, 0), TB_ADDRESS);
    tb_emit(code, 4, TB_OP_LEA, TB_RCX, tb_at(TB_ADDRESS, 0x100));
    tb_emit_arithmetic(code, 4, TB_CMP, rcx, 0);
    tb_land(code, is_done);
}

/* Falls through unless the quotient surely fits: the dividend is one word, and the divisor is
 * neither 0 nor -1. */
static struct tb_label emit_skip_if_signed_fits(struct tb_code *code, unsigned nbytes)
{
    const struct tb_rm scratch = tb_register(TB_ENTRY);
    tb_emit(code, nbytes, TB_OP_LEA, TB_ENTRY, tb_at(TB_ADDRESS, 1));
    tb_emit_arithmetic(code, nbytes, TB_CMP, scratch, 1);
    struct tb_label is_doubtful = tb_emit_skip(code, TB_IF_BELOW_OR_EQUAL);
    tb_emit(code, nbytes, TB_OP_LOAD, TB_ENTRY, tb_register(TB_RAX));
    tb_emit(code, nbytes, TB_OP_SHIFT_IMM8, TB_SAR, scratch);
    tb_emit_byte(code, 8 * nbytes - 1);
    tb_emit(code, nbytes, TB_OP_CMP, TB_RDX, scratch);
    struct tb_label fits = tb_emit_skip(code, TB_IF_EQUAL);
    tb_land(code, is_doubtful);
    return fits;
}

static struct tb_label emit_skip_if_unsigned_fits(struct tb_code *code, unsigned nbytes)
{
    tb_emit(code, nbytes, TB_OP_CMP, TB_RDX, tb_register(TB_ADDRESS));
    return tb_emit_skip(code, TB_IF_BELOW);
}

/* The host must not fault, and Bochs keeps the flags. */
static void emit_divide(struct tb_emitter *e, const struct tb_insn *insn)
{
    struct tb_code *code = &e->code;
    unsigned nbytes = insn->z.operand_width / 8;
    bool is_signed = insn->z.mnemonic == ZYDIS_MNEMONIC_IDIV;
    tb_emit(code, nbytes, TB_OP_LOAD, TB_ADDRESS, tb_emit_source(e, insn, 0));
    tb_emit_read_flags(code);
    struct tb_label fits =
        (is_signed ? emit_skip_if_signed_fits : emit_skip_if_unsigned_fits)(code, nbytes);
    tb_emit_write_flags(code);
    tb_emit_stop(e, TB_STOP_OTHER);
    tb_land(code, fits);
    tb_emit(code, nbytes, TB_OP_UNARY, is_signed ? TB_IDIV : TB_DIV, tb_register(TB_ADDRESS));
    tb_emit_write_flags(code);
}

static void follow_sp(struct tb_emitter *e, const struct tb_insn *insn)
{
    e->at.sp_move += insn->sp_move;
    e->at.is_sp_unknown |= insn->written_registers >> TB_RSP & 1;
}

static void emit_move_sp(struct tb_emitter *e, int32_t distance)
{
    unsigned sp = tb_home_of(TB_RSP).base;
    tb_emit(&e->code, e->word_nbytes, TB_OP_LEA, sp, tb_at(sp, distance));
}

static void emit_push_constant(struct tb_emitter *e, const struct tb_insn *insn, uint64_t value)
{
    struct tb_rm room = tb_emit_stack_access(e, insn);
    if (e->word_nbytes == 4 || (int64_t)value == (int32_t)value) {
        tb_emit_store_constant(&e->code, e->word_nbytes, room, (int32_t)value);
    } else {
        tb_emit_constant(&e->code, TB_RCX, value);
        tb_emit_store(&e->code, room, TB_RCX);
    }
    emit_move_sp(e, -(int32_t)e->word_nbytes);
}

/* Through RCX, to a word of the frame. */
static struct tb_rm emit_save(struct tb_emitter *e, unsigned nbytes, struct tb_rm word)
{
    tb_emit(&e->code, nbytes, TB_OP_LOAD, TB_RCX, word);
    tb_emit_store(&e->code, tb_in_frame(TB_FRAME_SAVED_WORD), TB_RCX);
    return tb_in_frame(TB_FRAME_SAVED_WORD);
}

static void emit_push(struct tb_emitter *e, const struct tb_insn *insn)
{
    if (insn->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        emit_push_constant(e, insn, insn->operands[0].imm.value.u);
        return;
    }
    struct tb_rm value = tb_emit_source(e, insn, 0);
    if (insn->memory)
        value = emit_save(e, e->word_nbytes, value);
    struct tb_rm room = tb_emit_stack_access(e, insn);
    if (value.is_memory)
        tb_emit_load(&e->code, TB_RCX, value);
    tb_emit(&e->code, e->word_nbytes, TB_OP_STORE, value.is_memory ? TB_RCX : value.base, room);
    emit_move_sp(e, -(int32_t)e->word_nbytes);
}

static void emit_load_top(struct tb_emitter *e, const struct tb_insn *insn, unsigned reg)
{
    struct tb_rm top = tb_emit_stack_access(e, insn);
    tb_emit(&e->code, e->word_nbytes, TB_OP_LOAD, reg, top);
}

static void emit_pop(struct tb_emitter *e, const struct tb_insn *insn)
{
    unsigned reg = host_for(number_of(insn, 0));
    emit_load_top(e, insn, reg);
    tb_emit_set(e, number_of(insn, 0), reg);
    emit_move_sp(e, (int32_t)e->word_nbytes);
}

static void emit_leave(struct tb_emitter *e, const struct tb_insn *insn)
{
    emit_load_top(e, insn, TB_RCX);
    tb_emit(&e->code, e->word_nbytes, TB_OP_LEA, tb_home_of(TB_RSP).base,
            tb_at(tb_home_of(TB_RBP).base, (int32_t)e->word_nbytes));
    tb_emit_set(e, TB_RBP, TB_RCX);
}

static void emit_jump_or_call(struct tb_emitter *e, const struct tb_insn *insn)
{
    bool is_call = insn->form == TB_FORM_CALL;
    if (tb_is_direct(insn)) {
        if (is_call)
            emit_push_constant(e, insn, insn->end);
        follow_sp(e, insn);
        tb_emit_exit(e, false, insn->target);
        return;
    }
    tb_emit(&e->code, e->word_nbytes, TB_OP_LOAD, TB_ADDRESS, tb_emit_source(e, insn, 0));
    struct tb_rm code = tb_emit_look_up(e);
    if (is_call) {
        code = emit_save(e, 8, code);
        emit_push_constant(e, insn, insn->end);
    }
    follow_sp(e, insn);
    tb_emit_indirect_exit(e, code);
}

static void emit_return(struct tb_emitter *e, const struct tb_insn *insn)
{
    uint16_t dropped_nbytes = insn->z.raw.imm[0].value.u;
    emit_load_top(e, insn, TB_ADDRESS);
    struct tb_rm code = tb_emit_look_up(e);
    emit_move_sp(e, (int32_t)e->word_nbytes + dropped_nbytes);
    follow_sp(e, insn);
    tb_emit_indirect_exit(e, code);
}

void tb_emit_insn(struct tb_emitter *e, const struct tb_insn *insn)
{
    switch (insn->form) {
    case TB_FORM_HANDLER:
    case TB_FORM_NOTHING:
        break;
    case TB_FORM_PREFETCH:
        tb_emit_prefetch(e, insn);
        break;
    case TB_FORM_COPY:
        tb_emit_copy(e, insn);
        break;
    case TB_FORM_LEA:
        emit_lea(e, insn);
        break;
    case TB_FORM_EXCHANGE_MEMORY:
        emit_exchange_memory(e, insn);
        break;
    case TB_FORM_BIT_SCAN:
        emit_bit_scan(e, insn);
        break;
    case TB_FORM_DIVIDE:
        emit_divide(e, insn);
        break;
    case TB_FORM_PUSH:
        emit_push(e, insn);
        break;
    case TB_FORM_POP:
        emit_pop(e, insn);
        break;
    case TB_FORM_LEAVE:
        emit_leave(e, insn);
        break;
    case TB_FORM_BRANCH:
        tb_emit_branch(e, insn->z.opcode % 16, insn->target);
        break;
    case TB_FORM_JUMP:
    case TB_FORM_CALL:
        emit_jump_or_call(e, insn);
        break;
    case TB_FORM_RETURN:
        emit_return(e, insn);
        break;
    }
    if (insn->form < TB_FORM_JUMP)
        follow_sp(e, insn);
}
