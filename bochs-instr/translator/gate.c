/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gate.h"

#include <glib.h>
#include <stddef.h>

#include "flags.h"
#include "translations.h"

#define DEFAULT_MXCSR 0x1f80
enum { PUSH = 0x50, POP = 0x58, RET = 0xc3, LOAD_VECTOR = 0x10, STORE_VECTOR = 0x11 };
enum { LDMXCSR = 2, STMXCSR = 3, VZEROUPPER = 0x77f8c5 };

struct tb_gate tb_gate = { .host_mxcsr = DEFAULT_MXCSR };

static const uint8_t callee_saved[] = { TB_RBX, TB_RBP, TB_R12, TB_R13, TB_R14, TB_R15 };

/* Instructions that imply RAX or RDX, or name their high bytes, need those where they are. */
struct tb_rm tb_home_of(unsigned guest_register)
{
    enum { IN_FRAME = 0x80 };
    static const uint8_t homes[TB_NREGISTERS] = {
        [TB_RAX] = TB_RAX,        [TB_RCX] = TB_R8,         [TB_RDX] = TB_RDX,
        [TB_RBX] = TB_RBX,        [TB_RSP] = TB_R9,         [TB_RBP] = TB_RBP,
        [TB_RSI] = TB_R10,        [TB_RDI] = TB_R11,        [TB_R8] = TB_R13,
        [TB_R9] = IN_FRAME,       [TB_R10] = IN_FRAME + 8,  [TB_R11] = IN_FRAME + 16,
        [TB_R12] = TB_R12,        [TB_R13] = IN_FRAME + 24, [TB_R14] = IN_FRAME + 32,
        [TB_R15] = IN_FRAME + 40,
    };
    unsigned home = homes[guest_register];
    return home >= IN_FRAME ? tb_in_frame((int)home - IN_FRAME) : tb_register(home);
}

static void emit_copy(struct tb_code *code, struct tb_rm to, struct tb_rm from)
{
    if (!to.is_memory) {
        tb_emit_load(code, to.base, from);
        return;
    }
    if (from.is_memory)
        tb_emit_load(code, TB_RCX, from);
    tb_emit_store(code, to, from.is_memory ? TB_RCX : from.base);
}

/* By legacy instructions, which keep the upper halves where they are: in the emulator's memory. */
static void emit_move_xmm(struct tb_code *code, const struct tb_guest *guest, unsigned opcode)
{
    for (unsigned n = 0; n < 16; n++)
        tb_emit(code, 4, 0x0f00 | opcode, n, tb_static(guest->vectors[n]));
}

static void emit_move_all(struct tb_code *code, const struct tb_guest *guest, bool is_wide,
                          unsigned opcode)
{
    const struct tb_vex vmovups = { .map = 1, .length = 1 + is_wide, .is_evex = is_wide };
    const struct tb_vex kmovq = { .map = 1, .w = 1 };
    for (unsigned n = 0; n < (is_wide ? 32 : 16); n++)
        tb_emit_vex(code, vmovups, opcode, n, 0, tb_static(guest->vectors[n]));
    for (unsigned n = 0; is_wide && n < 8; n++)
        tb_emit_vex(code, kmovq, 0x80 | opcode, n, 0, tb_static(&guest->masks[n]));
}

static void emit_return_if(struct tb_code *code, enum tb_condition condition)
{
    struct tb_label goes_on = tb_emit_skip(code, condition ^ 1);
    tb_emit_write_flags(code);
    tb_emit_constant(code, TB_RCX, 0);
    tb_emit_byte(code, RET);
    tb_land(code, goes_on);
}

static void emit_test(struct tb_code *code, const uint32_t *variable)
{
    tb_emit_arithmetic(code, 4, TB_CMP, tb_static(variable), 0);
}

/* Until emit_loaded(), the flags are kept in RCX. */
static void emit_refusal(struct tb_code *code)
{
    tb_emit_read_flags(code);
    emit_test(code, &tb_gate.may_load_vectors);
    emit_return_if(code, TB_IF_EQUAL);
}

/* VEX instructions clear a register above bit 255. A host without those bits needs them clear. */
static void emit_refusal_of_wide_values(struct tb_code *code, const struct tb_guest *guest)
{
    tb_emit_constant(code, TB_ADDRESS, 0);
    for (unsigned n = 0; n < 16; n++)
        for (unsigned offset = 32; offset < 64; offset += 8)
            tb_emit(code, 8, TB_OP_OR, TB_ADDRESS, tb_static(guest->vectors[n] + offset));
    emit_return_if(code, TB_IF_NOT_EQUAL);
}

static void emit_loaded(struct tb_code *code, enum tb_vectors level)
{
    tb_emit_write_flags(code);
    tb_emit_constant(code, TB_RCX, true);
    for (; level > TB_VECTORS_NONE; level--)
        tb_emit(code, 4, TB_OP_STORE, TB_RCX, tb_static(&tb_gate.has_vectors[level]));
    tb_emit_byte(code, RET);
}

static void emit_load_vectors(struct tb_code *code, const struct tb_guest *guest, bool is_wide)
{
    tb_gate.load_vectors[TB_VECTORS_XMM] = tb_here(code);
    emit_refusal(code);
    tb_emit(code, 4, TB_OP_MXCSR, LDMXCSR, tb_static(guest->mxcsr));
    emit_move_xmm(code, guest, LOAD_VECTOR);
    emit_loaded(code, TB_VECTORS_XMM);

    tb_gate.load_vectors[TB_VECTORS_ALL] = tb_here(code);
    emit_refusal(code);
    if (guest->has_avx512 && !is_wide)
        emit_refusal_of_wide_values(code, guest);
    emit_test(code, &tb_gate.has_vectors[TB_VECTORS_XMM]);
    struct tb_label has_xmm = tb_emit_skip(code, TB_IF_NOT_EQUAL);
    tb_emit(code, 4, TB_OP_MXCSR, LDMXCSR, tb_static(guest->mxcsr));
    struct tb_label is_ready = tb_emit_leap(code, TB_ALWAYS);
    tb_land(code, has_xmm);
    emit_move_xmm(code, guest, STORE_VECTOR);
    tb_land(code, is_ready);
    emit_move_all(code, guest, is_wide, LOAD_VECTOR);
    emit_loaded(code, TB_VECTORS_ALL);
}

static struct tb_label emit_leap_if_lacking(struct tb_code *code, enum tb_vectors level)
{
    emit_test(code, &tb_gate.has_vectors[level]);
    return tb_emit_leap(code, TB_IF_EQUAL);
}

static void emit_store_vectors(struct tb_code *code, const struct tb_guest *guest, bool is_wide)
{
    struct tb_label has_none = emit_leap_if_lacking(code, TB_VECTORS_XMM);
    tb_emit(code, 4, TB_OP_MXCSR, STMXCSR, tb_static(guest->mxcsr));
    tb_emit(code, 4, TB_OP_MXCSR, LDMXCSR, tb_static(&tb_gate.host_mxcsr));
    struct tb_label has_only_xmm = emit_leap_if_lacking(code, TB_VECTORS_ALL);
    emit_move_all(code, guest, is_wide, STORE_VECTOR);
    tb_emit_number(code, VZEROUPPER, 3);
    struct tb_label is_done = tb_emit_leap(code, TB_ALWAYS);
    tb_land(code, has_only_xmm);
    emit_move_xmm(code, guest, STORE_VECTOR);
    tb_land(code, is_done);
    tb_land(code, has_none);
}

static void emit_enter(struct tb_code *code, const struct tb_guest *guest)
{
    tb_gate.enter = (void (*)(void))tb_here(code);
    for (size_t i = 0; i < G_N_ELEMENTS(callee_saved); i++)
        tb_emit_short(code, 4, PUSH, callee_saved[i]);
    tb_emit_store(code, tb_static(&tb_gate.host_sp), TB_RSP);
    tb_emit_advance(code, TB_RSP, -TB_FRAME_NBYTES);
    tb_emit_arithmetic(code, 8, TB_AND, tb_register(TB_RSP), -64);
    tb_emit_advance(code, TB_RSP, -8);
    for (unsigned n = 0; n < TB_NREGISTERS; n++)
        emit_copy(code, tb_home_of(n), tb_static(&guest->registers[n]));
    tb_emit_load(code, TB_CURSOR, tb_static(&tb_gate.cursor));
    tb_emit_load(code, TB_BUDGET, tb_static(&tb_gate.budget));
    tb_emit(code, 4, TB_OP_LOAD, TB_RCX, tb_static(&tb_gate.flags));
    tb_emit_write_flags(code);
    tb_emit(code, 4, TB_OP_INDIRECT, TB_JMP, tb_static(&tb_gate.code));
}

static void emit_leave(struct tb_code *code, const struct tb_guest *guest, bool is_wide)
{
    tb_gate.leave_inside = tb_here(code);
    tb_emit_store_constant(code, 4, tb_static(&tb_gate.is_inside), true);
    tb_gate.leave_by_link = tb_here(code) + 2;
    struct tb_label has_address = tb_emit_skip(code, TB_ALWAYS);
    tb_emit_load(code, TB_ADDRESS, tb_at(TB_ENTRY, offsetof(struct tb_link, vaddr)));
    tb_land(code, has_address);
    tb_gate.leave_for = tb_here(code);

    tb_emit_store(code, tb_static(&tb_gate.entry), TB_ENTRY);
    tb_emit_store(code, tb_static(&tb_gate.address), TB_ADDRESS);
    tb_emit_store(code, tb_static(&tb_gate.cursor), TB_CURSOR);
    tb_emit_store(code, tb_static(&tb_gate.budget), TB_BUDGET);
    tb_emit_read_flags(code);
    tb_emit(code, 4, TB_OP_STORE, TB_RCX, tb_static(&tb_gate.flags));
    for (unsigned n = 0; n < TB_NREGISTERS; n++)
        emit_copy(code, tb_static(&guest->registers[n]), tb_home_of(n));
    emit_store_vectors(code, guest, is_wide);
    tb_emit_load(code, TB_RSP, tb_static(&tb_gate.host_sp));
    for (size_t i = G_N_ELEMENTS(callee_saved); i--;)
        tb_emit_short(code, 4, POP, callee_saved[i]);
    tb_emit_byte(code, RET);
}

void tb_gate_emit(struct tb_code *code, const struct tb_guest *guest, bool is_wide)
{
    emit_enter(code, guest);
    emit_leave(code, guest, is_wide);
    emit_load_vectors(code, guest, is_wide);
}
