/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the guest's registers and memory on the host, without a change to the flags. */
#include <glib.h>

#include "emitter.h"

unsigned tb_emit_get(struct tb_emitter *e, unsigned guest_register, unsigned scratch)
{
    struct tb_rm home = tb_home_of(guest_register);
    if (!home.is_memory)
        return home.base;
    tb_emit_load(&e->code, scratch, home);
    return scratch;
}

void tb_emit_set(struct tb_emitter *e, unsigned guest_register, unsigned reg)
{
    struct tb_rm home = tb_home_of(guest_register);
    if (home.is_memory || home.base != reg)
        tb_emit_store(&e->code, home, reg);
}

void tb_emit_address(struct tb_emitter *e, const struct tb_insn *insn, unsigned nbytes,
                     unsigned reg)
{
    const ZydisDecodedOperandMem *mem = &insn->memory->mem;
    nbytes = MIN(nbytes, insn->z.address_width / 8U);
    if (!tb_is_general(mem->base) && !mem->index) {
        uint64_t vaddr = (mem->base ? insn->end : 0) + mem->disp.value;
        tb_emit_constant(&e->code, reg, nbytes == 8 ? vaddr : (uint32_t)vaddr);
        return;
    }
    struct tb_rm address = tb_at(TB_NO_REGISTER, (int32_t)mem->disp.value);
    if (mem->base)
        address.base = tb_emit_get(e, tb_number_of(mem->base), TB_ADDRESS);
    if (mem->index) {
        address.index = tb_emit_get(e, tb_number_of(mem->index), TB_ENTRY);
        address.scale_shift = g_bit_nth_lsf(mem->scale, -1);
    }
    tb_emit(&e->code, nbytes, TB_OP_LEA, reg, address);
}

static void emit_event(struct tb_emitter *e, struct tb_rm address, struct tb_access_form access)
{
    int32_t offset = e->at.naccesses++ * sizeof(struct tb_event);
    uint32_t detail =
        e->at.nth | access.kind << TB_DETAIL_KIND_SHIFT | access.nbytes << TB_DETAIL_NBYTES_SHIFT;
    tb_emit_store_constant(&e->code, 4, tb_at(TB_CURSOR, offset),
                           TB_EVENT_HEAD(TB_EVENT_ACCESS, detail));
    if (address.displacement)
        tb_emit(&e->code, 8, TB_OP_LEA, TB_RCX, address);
    tb_emit_store(&e->code, tb_at(TB_CURSOR, offset + offsetof(struct tb_event, value)),
                  address.displacement ? TB_RCX : address.base);
}

/* The first byte chooses the entry and the last must match it, so a straddling access misses. */
static struct tb_rm emit_check(struct tb_emitter *e, struct tb_rm address,
                               struct tb_access_form access)
{
    struct tb_code *code = &e->code;
    const struct tb_tlb *tlb = &tb_tlbs[e->is_user];
    if (address.displacement)
        tb_emit(code, 4, TB_OP_LEA, TB_ENTRY, address);
    tb_emit_rotate_right(code, TB_ENTRY, address.displacement ? TB_ENTRY : address.base,
                         TB_PAGE_SHIFT);
    tb_emit(code, 4, TB_OP_MOVZX_WORD, TB_ENTRY, tb_register(TB_ENTRY));
    tb_emit_load(
        code, TB_RCX,
        tb_element(access.kind == TR_ACCESS_READ ? tlb->read_tags : tlb->write_tags, TB_ENTRY));
    int32_t reach = access.is_aligned ? 0 : (int32_t)access.nbytes - 1;
    tb_emit(code, 8, TB_OP_LEA, TB_RCX,
            tb_indexed(TB_RCX, address.base, address.displacement + reach));
    if (access.is_aligned) {
        /* The bits that must be 0 go to the top, and the rest of the offset is cleared. */
        tb_emit_rotate_right(code, TB_RCX, TB_RCX, g_bit_nth_lsf(access.nbytes, -1));
        tb_emit_store_constant(code, 1, tb_register(TB_RCX), 0);
    } else {
        tb_emit_shift_right(code, TB_RCX, TB_BUDGET);
    }
    tb_emit_stop_unless_rcx_zero(e, TB_STOP_TLB, address);
    tb_emit_load(code, TB_ENTRY, tb_element(tlb->to_host, TB_ENTRY));
    if (e->logs_accesses)
        emit_event(e, address, access);
    return tb_indexed(TB_ENTRY, address.base, address.displacement);
}

static void emit_add_segment(struct tb_emitter *e, unsigned segment)
{
    if (e->word_nbytes == 4) {
        tb_emit(&e->code, 4, TB_OP_LOAD, TB_RCX, tb_static(&tb_gate.lacks_segment[segment]));
        tb_emit_stop_unless_rcx_zero(e, TB_STOP_OTHER, tb_at(TB_ADDRESS, 0));
    }
    tb_emit_load(&e->code, TB_ENTRY, tb_static(&tb_gate.segment_bases[segment]));
    tb_emit(&e->code, e->word_nbytes, TB_OP_LEA, TB_ADDRESS, tb_indexed(TB_ADDRESS, TB_ENTRY, 0));
}

struct tb_rm tb_emit_access(struct tb_emitter *e, const struct tb_insn *insn)
{
    const ZydisDecodedOperandMem *mem = &insn->memory->mem;
    bool has_segment = mem->segment == ZYDIS_REGISTER_FS || mem->segment == ZYDIS_REGISTER_GS;
    if (insn->z.address_width == 64 && tb_is_general(mem->base) && !mem->index && !has_segment &&
        mem->disp.value <= INT32_MAX - insn->access.nbytes) {
        unsigned base = tb_emit_get(e, tb_number_of(mem->base), TB_ADDRESS);
        return emit_check(e, tb_at(base, (int32_t)mem->disp.value), insn->access);
    }
    tb_emit_address(e, insn, 8, TB_ADDRESS);
    if (has_segment)
        emit_add_segment(e, mem->segment == ZYDIS_REGISTER_GS);
    return emit_check(e, tb_at(TB_ADDRESS, 0), insn->access);
}

struct tb_rm tb_emit_stack_access(struct tb_emitter *e, unsigned guest_register, int32_t offset,
                                  enum tr_access_kind kind)
{
    struct tb_rm address = tb_at(tb_home_of(guest_register).base, offset);
    if (e->word_nbytes == 4) {
        tb_emit(&e->code, 4, TB_OP_LEA, TB_ADDRESS, address);
        address = tb_at(TB_ADDRESS, 0);
    }
    return emit_check(e, address, (struct tb_access_form){ kind, e->word_nbytes, false });
}

struct tb_rm tb_emit_source(struct tb_emitter *e, const struct tb_insn *insn, unsigned nth)
{
    return insn->memory ? tb_emit_access(e, insn)
                        : tb_home_of(tb_number_of(insn->operands[nth].reg.value));
}
