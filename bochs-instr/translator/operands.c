/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the guest's registers and memory on the host, without a change to the flags. */
#include <glib.h>

#include "bochs-instr/ring/events.h"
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

static bool is_constant(const ZydisDecodedOperandMem *mem)
{
    return !tb_is_general(mem->base) && !mem->index;
}

void tb_emit_address(struct tb_emitter *e, const struct tb_insn *insn, unsigned nbytes,
                     unsigned reg)
{
    const ZydisDecodedOperandMem *mem = &insn->memory->mem;
    nbytes = MIN(nbytes, insn->z.address_width / 8U);
    if (is_constant(mem)) {
        uint64_t vaddr = tb_displacement_of(insn);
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

static void emit_event(struct tb_emitter *e, struct tb_rm address, const struct tb_access *access)
{
    int32_t offset = e->at.naccesses++ * sizeof(struct tb_event);
    tb_emit_store_constant(&e->code, 4, tb_at(TB_CURSOR, offset),
                           tb_access_head(e->at.nth, access->kind, access->nbytes));
    if (address.displacement)
        tb_emit(&e->code, 8, TB_OP_LEA, TB_RCX, address);
    tb_emit_store(&e->code, tb_at(TB_CURSOR, offset + offsetof(struct tb_event, value)),
                  address.displacement ? TB_RCX : address.base);
}

void tb_emit_prefetch(struct tb_emitter *e, const struct tb_insn *insn)
{
    tb_emit_address(e, insn, 8, TB_ADDRESS);
    emit_event(e, tb_at(TB_ADDRESS, 0),
               &(struct tb_access){ .kind = TR_ACCESS_PREFETCH, .nbytes = 1 });
}

static const uint64_t *tags_for(const struct tb_emitter *e, const struct tb_group *span)
{
    return span->writes ? tb_tlbs[e->is_user].write_tags : tb_tlbs[e->is_user].read_tags;
}

/*
 * These two leave RCX 0 for a miss, and return the word that holds what to add to the address.
 * The first byte chooses the entry and the last must match it, so a straddling access misses.
 */
static struct tb_rm emit_probe(struct tb_emitter *e, struct tb_rm address,
                               const struct tb_group *span, bool is_aligned)
{
    struct tb_code *code = &e->code;
    struct tb_rm first = tb_at(address.base, address.displacement + span->low);
    if (first.displacement)
        tb_emit(code, 4, TB_OP_LEA, TB_ENTRY, first);
    tb_emit_rotate_right(code, TB_ENTRY, first.displacement ? TB_ENTRY : first.base, TB_PAGE_SHIFT);
    tb_emit(code, 4, TB_OP_MOVZX_WORD, TB_ENTRY, tb_register(TB_ENTRY));
    tb_emit_load(code, TB_RCX, tb_element(tags_for(e, span), TB_ENTRY));
    tb_emit(
        code, 8, TB_OP_LEA, TB_RCX,
        tb_indexed(TB_RCX, address.base, address.displacement + (is_aligned ? 0 : span->high - 1)));
    if (is_aligned) /* the bits that must be 0 go to the top */
        tb_emit_rotate_right(code, TB_RCX, TB_RCX, g_bit_nth_lsf(span->high, -1));
    tb_emit_is_offset(e);
    return tb_element(tb_tlbs[e->is_user].to_host, TB_ENTRY);
}

static struct tb_rm emit_probe_of_page(struct tb_emitter *e, uint64_t page,
                                       const struct tb_group *span)
{
    tb_emit_load(&e->code, TB_RCX, tb_static(&tags_for(e, span)[tb_tlb_index_of(page)]));
    tb_emit(&e->code, 8, TB_OP_LEA, TB_RCX, tb_indexed(TB_RCX, TB_ADDRESS, 0));
    tb_emit_is_offset(e);
    return tb_static(&tb_tlbs[e->is_user].to_host[tb_tlb_index_of(page)]);
}

/* `page` is NULL, or the value of TB_ADDRESS when that is a constant page's address. */
static struct tb_rm emit_check(struct tb_emitter *e, struct tb_rm address, const uint64_t *page,
                               const struct tb_access *access)
{
    struct tb_group span = access->group;
    if (span.role == TB_GROUP_NONE || e->is_in_detour)
        span =
            (struct tb_group){ .writes = access->kind != TR_ACCESS_READ, .high = access->nbytes };
    struct tb_rm kept = tb_in_frame(TB_FRAME_GROUPS + 8 * span.number), to_host = kept;
    if (span.role != TB_GROUP_FOLLOWS)
        to_host = page ? emit_probe_of_page(e, *page, &span)
                       : emit_probe(e, address, &span, access->is_aligned);
    if (span.role == TB_GROUP_NONE)
        tb_emit_stop_if_rcx_zero(e, TB_STOP_TLB, address);
    else if (span.role == TB_GROUP_LEADS)
        e->detours[e->ndetours++] =
            (struct tb_detour){ tb_emit_leap_if_rcx_zero(&e->code), e->at.nth, span.last_nth };
    tb_emit_load(&e->code, TB_ENTRY, to_host);
    if (span.role == TB_GROUP_LEADS)
        tb_emit_store(&e->code, kept, TB_ENTRY);
    if (e->logs_accesses)
        emit_event(e, address, access);
    return tb_indexed(TB_ENTRY, address.base, address.displacement);
}

static void emit_add_segment(struct tb_emitter *e, unsigned segment, unsigned nbytes)
{
    if (e->word_nbytes == 4) {
        tb_emit(&e->code, 4, TB_OP_LOAD, TB_RCX, tb_static(&tb_gate.has_segment[segment]));
        tb_emit_stop_if_rcx_zero(e, TB_STOP_OTHER, tb_at(TB_ADDRESS, 0));
        /* Its limit is 4 GiB, so the last byte's offset must not carry. */
        tb_emit(&e->code, 8, TB_OP_LEA, TB_RCX, tb_at(TB_ADDRESS, (int32_t)nbytes - 1));
        tb_emit_rotate_right(&e->code, TB_RCX, TB_RCX, 32);
        tb_emit(&e->code, 4, TB_OP_LEA, TB_RCX, tb_at(TB_RCX, -1));
        tb_emit_stop_if_rcx_zero(e, TB_STOP_OTHER, tb_at(TB_ADDRESS, 0));
    }
    tb_emit_load(&e->code, TB_ENTRY, tb_static(&tb_gate.segment_bases[segment]));
    tb_emit(&e->code, e->word_nbytes, TB_OP_LEA, TB_ADDRESS, tb_indexed(TB_ADDRESS, TB_ENTRY, 0));
}

/* Whether a constant address needs only its page checked. */
static bool fits_page(uint64_t vaddr, const struct tb_access *access)
{
    return access->is_aligned ? vaddr % access->nbytes == 0
                              : tb_is_same_page(vaddr, vaddr + access->nbytes - 1);
}

struct tb_rm tb_emit_access(struct tb_emitter *e, const struct tb_insn *insn)
{
    const ZydisDecodedOperandMem *mem = &insn->memory->mem;
    uint64_t displacement = tb_displacement_of(insn);
    if (is_constant(mem) && !tb_has_segment(insn) && fits_page(displacement, &insn->access)) {
        uint64_t page = displacement & ~TB_PAGE_MASK & UINT64_MAX >> (64 - insn->z.address_width);
        tb_emit_constant(&e->code, TB_ADDRESS, page);
        return emit_check(e, tb_at(TB_ADDRESS, displacement & TB_PAGE_MASK), &page, &insn->access);
    }
    /* A group's extent is added to the displacement. */
    if (insn->z.address_width == 64 && tb_is_general(mem->base) && !mem->index &&
        !tb_has_segment(insn) && ABS(mem->disp.value) < INT32_MAX / 2) {
        unsigned base = tb_emit_get(e, tb_number_of(mem->base), TB_ADDRESS);
        return emit_check(e, tb_at(base, (int32_t)mem->disp.value), NULL, &insn->access);
    }
    tb_emit_address(e, insn, 8, TB_ADDRESS);
    if (tb_has_segment(insn))
        emit_add_segment(e, mem->segment == ZYDIS_REGISTER_GS, insn->access.nbytes);
    return emit_check(e, tb_at(TB_ADDRESS, 0), NULL, &insn->access);
}

struct tb_rm tb_emit_stack_access(struct tb_emitter *e, const struct tb_insn *insn)
{
    struct tb_rm address =
        tb_at(tb_home_of(tb_stack_register_of(insn)).base, tb_stack_offset_of(insn));
    if (e->word_nbytes == 4) {
        tb_emit(&e->code, 4, TB_OP_LEA, TB_ADDRESS, address);
        address = tb_at(TB_ADDRESS, 0);
    }
    return emit_check(e, address, NULL, &insn->stack);
}

struct tb_rm tb_emit_source(struct tb_emitter *e, const struct tb_insn *insn, unsigned nth)
{
    return insn->memory ? tb_emit_access(e, insn)
                        : tb_home_of(tb_number_of(insn->operands[nth].reg.value));
}
