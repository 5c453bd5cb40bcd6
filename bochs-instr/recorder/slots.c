/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bytes come from the emulator's decoder, so they are the ones that ran, whatever has been
 * stored over them or mapped in their place since. */
#include <string.h>

#include "internal.h"

struct slot {
    uint64_t vaddr;
    uint32_t first, previous, next; /* in its superblock; the last two may be TR_NONE */
    uint32_t generation;            /* in which `insn` and `lone_block` hold */
    uint32_t insn;                  /* TR_NONE when unlogged */
    uint32_t lone_block;            /* TR_NONE until it is needed */
    uint8_t index, bits, kind, nbytes;
    uint8_t bytes[TR_INSN_MAX_NBYTES];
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

void tb_slots_define(struct tb_slots *slots, const struct tb_superblock *superblock)
{
    uint64_t vaddr = superblock->vaddr;
    for (unsigned i = 0; i < superblock->length; i++) {
        const struct tb_superblock_insn *insn = &superblock->insns[i];
        struct slot *slot = &slots->at[insn->slot];
        *slot = (struct slot){
            .vaddr = vaddr,
            .first = superblock->insns[0].slot,
            .previous = i ? insn[-1].slot : TR_NONE,
            .next = i + 1 < superblock->length ? insn[1].slot : TR_NONE,
            .index = i,
            .bits = superblock->bits,
            .kind = insn->kind,
            .nbytes = insn->nbytes,
        };
        memcpy(slot->bytes, insn->bytes, insn->nbytes);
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

static uint32_t insn_number(struct slot *slot, const struct tb_process *process,
                            struct tr_writer *writer)
{
    if (slot->generation == process->generation)
        return slot->insn;
    struct tr_insn insn = { .vaddr = slot->vaddr,
                            .process = process->number,
                            .bits = slot->bits,
                            .kind = slot->kind,
                            .nbytes = slot->nbytes };
    memcpy(insn.bytes, slot->bytes, slot->nbytes);
    slot->generation = process->generation;
    slot->lone_block = TR_NONE;
    bool is_logged = tb_address_space_identify_insn(process->space, &insn);
    slot->insn = is_logged ? tr_writer_insn(writer, &insn) : TR_NONE;
    return slot->insn;
}

unsigned tb_slots_stretches(const struct tb_recorder *r, uint32_t last, unsigned start,
                            unsigned end, struct tb_stretch stretches[TB_SUPERBLOCK_MAX_LENGTH])
{
    uint32_t insns[TB_SUPERBLOCK_MAX_LENGTH];
    uint8_t effects[TB_SUPERBLOCK_MAX_LENGTH];
    struct slot *slots = r->slots->at;
    for (uint32_t i = 0, n = slots[last].first; i < end; i++, n = slots[n].next) {
        bool may_log = i >= start && r->exits == r->logging_exits;
        insns[i] = may_log ? insn_number(&slots[n], r->task->process, r->out.writer) : TR_NONE;
        effects[i] = effect_of(&slots[n]);
    }

    unsigned nstretches = 0;
    for (unsigned from = start, to; from < end; from = to) {
        bool logged = insns[from] != TR_NONE;
        for (to = from + 1; to < end && (insns[to] != TR_NONE) == logged;)
            to++;
        uint32_t block = logged ? tr_writer_block(r->out.writer, insns + from, to - from) : TR_NONE;
        stretches[nstretches++] = (struct tb_stretch){ block, to - from, effects[to - 1] };
    }
    return nstretches;
}

uint32_t tb_slots_lone_block(const struct tb_recorder *r, uint32_t number)
{
    struct slot *slot = &r->slots->at[number];
    uint32_t insn = insn_number(slot, r->task->process, r->out.writer);
    if (insn != TR_NONE && slot->lone_block == TR_NONE)
        slot->lone_block = tr_writer_block(r->out.writer, &insn, 1);
    return slot->lone_block;
}
