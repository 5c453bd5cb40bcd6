/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bytes come from the emulator's decoder, so they are the ones that ran, whatever has been
 * stored over them or mapped in their place since. */
#include <string.h>

#include "internal.h"

struct slot {
    uint64_t vaddr;
    uint64_t digest;                /* of this instruction; 0 until it is needed */
    uint32_t first, previous, next; /* in its superblock; the last two may be TR_NONE */
    uint32_t generation;            /* in which `insn` and `lone_block` hold */
    uint32_t insn;                  /* TR_NONE when unlogged */
    uint32_t lone_block;            /* TR_NONE until it is needed */
    uint8_t index, bits, kind, nbytes;
    uint8_t bytes[TR_DIGEST_PADDED_NBYTES];
};

struct tb_slots {
    struct slot at[TB_SLOT_COUNT];
};

struct tb_slots *tb_slots_new(void)
{
    return g_new0(struct tb_slots, 1);
}

void tb_slots_free(struct tb_slots *slots)
{
    g_free(slots);
}

void tb_slots_define(struct tb_slots *slots, uint64_t vaddr, uint8_t bits,
                     const struct tb_superblock_insn *insns, unsigned length)
{
    for (unsigned i = 0; i < length; i++) {
        const struct tb_superblock_insn *insn = &insns[i];
        struct slot *slot = &slots->at[insn->slot];
        *slot = (struct slot){
            .vaddr = vaddr,
            .first = insns[0].slot,
            .previous = i ? insn[-1].slot : TR_NONE,
            .next = i + 1 < length ? insn[1].slot : TR_NONE,
            .index = i,
            .bits = bits,
            .kind = insn->kind,
            .nbytes = insn->nbytes,
        };
        memcpy(slot->bytes, insn->bytes, sizeof insn->bytes);
        vaddr += insn->nbytes;
    }
}

uint32_t tb_slots_last_before(const struct tb_slots *slots, uint32_t first, uint64_t vaddr)
{
    uint32_t last = TR_NONE;
    for (uint32_t n = first; n != TR_NONE && slots->at[n].vaddr != vaddr; n = slots->at[n].next)
        last = n;
    return last;
}

uint32_t tb_slots_previous(const struct tb_slots *slots, uint32_t slot)
{
    return slots->at[slot].previous;
}

uint64_t tb_slots_superblock_vaddr(const struct tb_slots *slots, uint32_t slot)
{
    return slots->at[slots->at[slot].first].vaddr;
}

unsigned tb_slots_length(const struct tb_slots *slots, uint32_t last)
{
    return slots->at[last].index + 1;
}

unsigned tb_slots_word_nbytes(const struct tb_slots *slots, uint32_t slot)
{
    return slots->at[slot].bits / 8;
}

static enum tb_effect effect_of(const struct slot *slot)
{
    /* A call to the next instruction only fetches the program counter. */
    static const uint8_t call_next[] = { 0xe8, 0, 0, 0, 0 };
    switch (slot->kind) {
    case TR_INSN_CALL:
        return memcmp(slot->bytes, call_next, sizeof call_next) == 0 ? TB_NO_EFFECT : TB_CALLS;
    case TR_INSN_CALL_INDIRECT:
        return TB_CALLS;
    case TR_INSN_RETURN:
        return TB_RETURNS;
    case TR_INSN_JUMP_INDIRECT:
        return TB_JUMPS_INDIRECTLY;
    default:
        return TB_NO_EFFECT;
    }
}

/* Brings `insn` up to date. */
static void number_insns(struct tb_recorder *r, struct slot *const *slots, unsigned nslots)
{
    const struct tb_process *process = r->task->process;
    struct tr_insn insns[TB_SUPERBLOCK_MAX_LENGTH];
    struct slot *logged[TB_SUPERBLOCK_MAX_LENGTH];
    unsigned nlogged = 0;
    for (unsigned i = 0; i < nslots; i++) {
        struct slot *slot = slots[i];
        if (slot->generation == process->generation)
            continue;
        struct tr_insn *insn = &insns[nlogged];
        *insn = (struct tr_insn){ .vaddr = slot->vaddr,
                                  .process = process->number,
                                  .bits = slot->bits,
                                  .kind = slot->kind,
                                  .nbytes = slot->nbytes,
                                  .is_kernel = tr_lane_is_kernel(r->task->number) };
        memcpy(insn->bytes, slot->bytes, sizeof insn->bytes);
        slot->generation = process->generation;
        slot->insn = slot->lone_block = TR_NONE;
        if (tb_address_space_identify_insn(process->space, insn))
            logged[nlogged++] = slot;
    }
    uint32_t rows[TB_SUPERBLOCK_MAX_LENGTH];
    tr_writer_insns(r->out.writer, insns, nlogged, rows);
    for (unsigned i = 0; i < nlogged; i++)
        logged[i]->insn = rows[i];
}

static void extend(struct tb_stretch *stretch, struct slot *slot)
{
    if (!slot->digest)
        slot->digest = tr_digest_of_padded_insn(slot->vaddr, slot->bytes, slot->nbytes);
    stretch->digest = tr_digest_extend(stretch->digest, TR_DIGEST_BASE, slot->digest);
    stretch->length++;
}

static void finish(struct tb_stretch *stretch, const struct slot *last)
{
    stretch->effect = effect_of(last);
    stretch->last_nbytes = last->nbytes;
    stretch->end = last->vaddr + last->nbytes;
    stretch->digest = tr_digest_reduce(stretch->digest);
}

unsigned tb_slots_stretches(struct tb_recorder *r, uint32_t last, unsigned start, unsigned end,
                            struct tb_stretch stretches[TB_SUPERBLOCK_MAX_LENGTH])
{
    uint32_t insns[TB_SUPERBLOCK_MAX_LENGTH];
    struct slot *slots[TB_SUPERBLOCK_MAX_LENGTH];
    tb_step_buffer_send(&r->out);
    for (uint32_t i = 0, n = r->slots->at[last].first; i < end; n = slots[i++]->next)
        slots[i] = &r->slots->at[n];
    bool may_log = r->exits == r->logging_exits;
    if (may_log && start < end)
        number_insns(r, slots + start, end - start);
    for (unsigned i = start; i < end; i++)
        insns[i] = may_log ? slots[i]->insn : TR_NONE;

    unsigned nstretches = 0;
    for (unsigned from = start, to; from < end; from = to) {
        struct tb_stretch *stretch = &stretches[nstretches++];
        bool logged = insns[from] != TR_NONE;
        *stretch = (struct tb_stretch){ .block = TR_NONE };
        to = from;
        do
            extend(stretch, slots[to++]);
        while (to < end && (insns[to] != TR_NONE) == logged);
        finish(stretch, slots[to - 1]);
        if (logged)
            stretch->block = tr_writer_block(r->out.writer, insns + from, to - from);
        if (stretch->effect == TB_CALLS)
            tb_call_site_note(r->task->process->call_sites, stretch->end, TB_SITE_HAS_RUN);
    }
    return nstretches;
}

struct tb_stretch tb_slots_lone_stretch(struct tb_recorder *r, uint32_t number, bool may_log)
{
    struct slot *slot = &r->slots->at[number];
    struct tb_stretch stretch = { .block = TR_NONE };
    extend(&stretch, slot);
    finish(&stretch, slot);
    if (!may_log)
        return stretch;
    if (slot->generation != r->generation || (slot->insn != TR_NONE && slot->lone_block == TR_NONE))
        tb_step_buffer_send(&r->out);
    number_insns(r, &slot, 1);
    uint32_t insn = slot->insn;
    if (insn != TR_NONE && slot->lone_block == TR_NONE)
        slot->lone_block = tr_writer_block(r->out.writer, &insn, 1);
    stretch.block = slot->lone_block;
    return stretch;
}
