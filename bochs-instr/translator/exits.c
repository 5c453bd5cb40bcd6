/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ways into and out of a translation. */
#include <glib.h>

#include "emitter.h"

static void emit_verify(struct tb_code *code, const struct tb_code_page *page,
                        const uint8_t *refusal)
{
    tb_emit(code, 4, TB_OP_LOAD, TB_RCX, tb_static(&page->is_verified));
    tb_emit_jump(code, TB_IF_ECX_ZERO, refusal);
}

void tb_emit_entrances(struct tb_emitter *e)
{
    struct tb_code *code = &e->code;
    const uint8_t *refusal = tb_here(code);
    tb_emit_constant(code, TB_ADDRESS, e->translation->vaddr);
    tb_emit_jump(code, TB_ALWAYS, tb_gate.leave_for);

    const uint8_t *far = tb_here(code);
    emit_verify(code, e->translation->page, refusal);
    const uint8_t *near = tb_here(code);
    tb_emit_rotate_right(code, TB_RCX, TB_BUDGET, 32);
    tb_emit_jump(code, TB_IF_ECX_ZERO, refusal);
    g_assert(far == tb_here(code) + TB_FAR_ENTRANCE && near == tb_here(code) + TB_NEAR_ENTRANCE);
    e->translation->code = tb_here(code);
    if (e->translation->second_page)
        emit_verify(code, e->translation->second_page, refusal);
}

static union tb_site site_of(const struct tb_emitter *e, enum tb_stop why)
{
    return (union tb_site){ .translation = e->translation - tb_translations,
                            .nth = e->at.nth,
                            .naccesses = e->naccesses_before,
                            .stop = why };
}

static void emit_leave_inside(struct tb_code *code, union tb_site site)
{
    tb_emit_constant(code, TB_ENTRY, site.word);
    tb_emit_jump(code, TB_ALWAYS, tb_gate.leave_inside);
}

void tb_emit_stop(struct tb_emitter *e, enum tb_stop why)
{
    emit_leave_inside(&e->code, site_of(e, why));
}

void tb_emit_stop_if_rcx_zero(struct tb_emitter *e, enum tb_stop why, struct tb_rm address)
{
    g_assert(e->nstubs < TB_MAX_STUBS);
    e->stubs[e->nstubs++] = (struct tb_stub){ tb_emit_leap_if_rcx_zero(&e->code), site_of(e, why),
                                              address, TB_VECTORS_NONE, NULL };
}

void tb_emit_is_offset(struct tb_emitter *e)
{
    tb_emit_shift_right(&e->code, TB_RCX, TB_BUDGET);
    tb_emit_advance(&e->code, TB_RCX, -1);
    tb_emit_shift_right(&e->code, TB_RCX, TB_RSP);
}

/* The superblock's instructions retire, up to and including the one in hand. */
static void emit_retire(struct tb_emitter *e, bool is_taken)
{
    struct tb_code *code = &e->code;
    tb_emit_advance(code, TB_BUDGET, -(int32_t)(e->at.nth + 1) * TB_BUDGET_PER_TICK);
    if (!e->logs_exits)
        return;
    int32_t offset = e->at.naccesses * sizeof(struct tb_event);
    bool holds_sp = !e->at.is_sp_unknown && tb_exit_can_hold(e->at.sp_move);
    if (!holds_sp) {
        tb_emit_store_constant(code, 4, tb_at(TB_CURSOR, offset), TB_EVENT_STACK);
        tb_emit_store(code, tb_at(TB_CURSOR, offset + offsetof(struct tb_event, value)),
                      tb_home_of(TB_RSP).base);
        offset += sizeof(struct tb_event);
    }
    uint32_t word =
        tb_exit_word(e->source->insns[e->at.nth].slot, is_taken, holds_sp ? e->at.sp_move : 0);
    tb_emit_store_constant(code, 4, tb_at(TB_CURSOR, offset), (int32_t)word);
    tb_emit_advance(code, TB_CURSOR, offset + sizeof word);
}

/* One in the same page can die only with the one that jumps to it. */
static const struct tb_translation *neighbour_at(const struct tb_emitter *e, uint64_t vaddr)
{
    struct tb_place place = e->source->place;
    if (!tb_is_same_page(vaddr, place.vaddr))
        return NULL;
    place.paddr += vaddr - place.vaddr;
    place.vaddr = vaddr;
    place.straddles = false;
    return tb_translation_at(&place);
}

void tb_emit_exit(struct tb_emitter *e, bool is_taken, uint64_t target)
{
    emit_retire(e, is_taken);
    const struct tb_translation *neighbour = neighbour_at(e, target);
    if (neighbour) {
        tb_emit_jump(&e->code, TB_ALWAYS, neighbour->code + TB_NEAR_ENTRANCE);
        return;
    }
    struct tb_link *link = tb_link_new(e->translation->page, target, tb_gate.leave_by_link);
    tb_emit_constant(&e->code, TB_ENTRY, (uintptr_t)link);
    tb_emit(&e->code, 4, TB_OP_INDIRECT, TB_JMP, tb_at(TB_ENTRY, offsetof(struct tb_link, code)));
}

/* A branch backwards is likely to be taken, so its exit stays in line. */
void tb_emit_branch(struct tb_emitter *e, enum tb_condition condition, uint64_t target)
{
    if (target > e->source->place.vaddr) {
        e->exits[e->nexits++] =
            (struct tb_late_exit){ tb_emit_leap(&e->code, condition), e->at, target };
        return;
    }
    struct tb_label is_not_taken = tb_emit_skip(&e->code, condition ^ 1);
    tb_emit_exit(e, true, target);
    tb_land(&e->code, is_not_taken);
}

/* Only an address that has run can match, so one that would fault is left to the interpreter. */
struct tb_rm tb_emit_look_up(struct tb_emitter *e)
{
    struct tb_code *code = &e->code;
    const struct tb_jumps *jumps = &tb_jumps[e->is_user];
    tb_emit_rotate_right(code, TB_ENTRY, TB_ADDRESS, TB_JUMPS_HASH_SHIFT);
    tb_emit(code, 4, TB_OP_LEA, TB_ENTRY, tb_indexed(TB_ENTRY, TB_ADDRESS, 0));
    tb_emit(code, 4, TB_OP_MOVZX_WORD, TB_ENTRY, tb_register(TB_ENTRY));
    tb_emit_load(code, TB_RCX, tb_element(jumps->tags, TB_ENTRY));
    tb_emit(code, 8, TB_OP_LEA, TB_RCX, tb_indexed(TB_RCX, TB_ADDRESS, 0));
    tb_emit_is_offset(e);
    tb_emit_stop_if_rcx_zero(e, TB_STOP_JUMP, tb_at(TB_ADDRESS, 0));
    return tb_element(jumps->code, TB_ENTRY);
}

void tb_emit_indirect_exit(struct tb_emitter *e, struct tb_rm code)
{
    emit_retire(e, false);
    tb_emit(&e->code, 4, TB_OP_INDIRECT, TB_JMP, code);
}

void tb_emit_late_exits(struct tb_emitter *e)
{
    for (const struct tb_late_exit *exit = e->exits; exit < e->exits + e->nexits; exit++) {
        tb_land(&e->code, exit->label);
        e->at = exit->at;
        tb_emit_exit(e, true, exit->target);
    }
    e->nexits = 0;
}

void tb_emit_stubs(struct tb_emitter *e)
{
    for (const struct tb_stub *stub = e->stubs; stub < e->stubs + e->nstubs; stub++) {
        tb_land(&e->code, stub->label);
        if (stub->vectors) {
            tb_emit_call(&e->code, tb_gate.load_vectors[stub->vectors]);
            struct tb_label is_refused = tb_emit_skip(&e->code, TB_IF_RCX_ZERO);
            tb_emit_jump(&e->code, TB_ALWAYS, stub->resume);
            tb_land(&e->code, is_refused);
        }
        if (stub->address.base != TB_ADDRESS || stub->address.displacement)
            tb_emit(&e->code, 8, TB_OP_LEA, TB_ADDRESS, stub->address);
        emit_leave_inside(&e->code, stub->site);
    }
}
