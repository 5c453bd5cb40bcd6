/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "compile.h"

#include <glib.h>

#include "emitter.h"
#include "flags.h"
#include "groups.h"

/* Going in and out of translated code costs as much as interpreting this many instructions. */
#define ROUND_TRIP_COST 8
#define VECTOR_COST 4

static struct tb_insn insns[TB_SUPERBLOCK_MAX_LENGTH];

static void emit_need_for_vectors(struct tb_emitter *e, enum tb_vectors level)
{
    tb_emit(&e->code, 4, TB_OP_LOAD, TB_RCX, tb_static(&tb_gate.has_vectors[level]));
    tb_emit_stop_if_rcx_zero(e, TB_STOP_OTHER, tb_at(TB_ADDRESS, 0));
    e->stubs[e->nstubs - 1].vectors = level;
    e->stubs[e->nstubs - 1].resume = tb_here(&e->code);
}

static void begin_insn(struct tb_emitter *e, unsigned nth)
{
    e->at.nth = nth;
    e->naccesses_before = e->at.naccesses;
}

static void emit_nth(struct tb_emitter *e, unsigned nth)
{
    begin_insn(e, nth);
    if (insns[nth].vectors > e->at.vectors)
        emit_need_for_vectors(e, e->at.vectors = insns[nth].vectors);
    tb_emit_insn(e, &insns[nth]);
}

/* Where each instruction starts in the main line, and after the last. */
struct point {
    const uint8_t *code;
    struct tb_progress at;
};

/* Detours that overlap are one, which goes back to the main line once all their groups are over. */
static void emit_detours(struct tb_emitter *e, const struct point *points)
{
    e->is_in_detour = true;
    for (const struct tb_detour *next = e->detours, *end = next + e->ndetours; next < end;) {
        unsigned nth = next->first_nth, last_nth = nth;
        for (e->at = points[nth].at; nth <= last_nth; nth++) {
            for (; next < end && next->first_nth == nth; next++) {
                tb_land(&e->code, next->label);
                last_nth = MAX(last_nth, next->last_nth);
            }
            emit_nth(e, nth);
        }
        if (insns[last_nth].form < TB_FORM_JUMP)
            tb_emit_jump(&e->code, TB_ALWAYS, points[nth].code);
    }
    e->is_in_detour = false;
}

static void emit_translation(struct tb_emitter *e, unsigned start, unsigned end)
{
    struct point points[TB_SUPERBLOCK_MAX_LENGTH + 1];
    e->at = (struct tb_progress){ 0 };
    e->nstubs = e->nexits = e->ndetours = 0;
    e->translation->start = start;
    e->translation->code = tb_here(&e->code);
    if (start == 0)
        tb_emit_entrances(e);
    tb_flags_drop_dead_repairs(insns + start, end - start);
    tb_group_accesses(insns, start, end);
    for (unsigned nth = start; nth <= end; nth++) {
        points[nth] = (struct point){ tb_here(&e->code), e->at };
        if (nth < end)
            emit_nth(e, nth);
    }
    if (end < e->source->length) {
        begin_insn(e, end);
        tb_emit_stop(e, TB_STOP_HANDLER);
    } else if (insns[end - 1].form < TB_FORM_JUMP) {
        tb_emit_exit(e, false, insns[end - 1].end);
    }
    tb_emit_late_exits(e);
    emit_detours(e, points);
    tb_emit_late_exits(e);
    tb_emit_stubs(e);
}

static bool repays_entering(const struct tb_source *source, unsigned start, unsigned end)
{
    unsigned cost = 0;
    for (unsigned n = start; n < end; n++) {
        /* A loop, which need not reach the instruction that stops it. */
        if (start == 0 && insns[n].form == TB_FORM_BRANCH && insns[n].target <= source->place.vaddr)
            return true;
        cost += insns[n].vectors ? VECTOR_COST : 1;
    }
    return end - start == source->length || cost >= ROUND_TRIP_COST;
}

struct tb_translation *tb_compile(struct tb_code *code, const struct tb_source *source,
                                  const struct tb_guest *guest, bool is_eager)
{
    static struct tb_emitter e;
    e.code = *code;
    e.source = source;
    e.translation = NULL;
    e.is_user = tb_is_user(&source->place);
    e.logs_exits = e.is_user || guest->logs_kernel;
    e.logs_accesses = guest->logs_accesses && e.logs_exits;
    e.word_nbytes = source->place.mode & TB_MODE_64 ? 8 : 4;
    tb_decode(source, insns);

    struct tb_translation *first = NULL;
    for (unsigned start = 0, end; start < source->length; start = end + 1) {
        for (end = start; end < source->length && insns[end].form != TB_FORM_HANDLER;)
            end++;
        bool is_worth_entering = is_eager ? end > start : repays_entering(source, start, end);
        if (first && !is_worth_entering)
            continue;
        e.translation = tb_translation_new(source, e.translation);
        e.translation->is_worth_entering = is_worth_entering && !source->place.straddles;
        emit_translation(&e, start, end);
        first = first ? first : e.translation;
    }
    *code = e.code;
    return first;
}
