/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bytes come from the emulator's decoder, so they are the ones that ran, whatever has been
 * stored over them or mapped in their place since. */
#include <string.h>

#include "internal.h"

struct slot {
    uint64_t vaddr;
    uint32_t first, next; /* in its piece; `next` may be TR_NONE */
    uint32_t epoch;       /* in which `insn` holds */
    uint32_t insn;        /* TR_NONE when unlogged */
    uint8_t index, bits, kind, nbytes;
    uint8_t bytes[TR_INSN_MAX_NBYTES];
};

struct tr_slots {
    struct slot at[TR_SLOT_COUNT];
};

struct tr_slots *tr_slots_new(void)
{
    return g_new0(struct tr_slots, 1);
}

void tr_slots_free(struct tr_slots *slots)
{
    g_free(slots);
}

void tr_slots_define(struct tr_slots *slots, const struct tr_piece *piece)
{
    uint64_t vaddr = piece->vaddr;
    for (unsigned i = 0; i < piece->length; i++) {
        const struct tr_piece_insn *insn = &piece->insns[i];
        struct slot *slot = &slots->at[insn->slot];
        *slot = (struct slot){
            .vaddr = vaddr,
            .first = piece->insns[0].slot,
            .next = i + 1 < piece->length ? insn[1].slot : TR_NONE,
            .index = i,
            .bits = piece->bits,
            .kind = insn->kind,
            .nbytes = insn->nbytes,
        };
        memcpy(slot->bytes, insn->bytes, insn->nbytes);
        vaddr += insn->nbytes;
    }
}

uint32_t tr_slots_last_before(const struct tr_slots *slots, uint32_t first, uint64_t vaddr)
{
    uint32_t last = TR_NONE;
    for (uint32_t n = first; n != TR_NONE && slots->at[n].vaddr != vaddr; n = slots->at[n].next)
        last = n;
    return last;
}

unsigned tr_slots_length(const struct tr_slots *slots, uint32_t last)
{
    return slots->at[last].index + 1;
}

static enum tr_effect effect_of(const struct slot *slot)
{
    /* A call to the next instruction only fetches the program counter. */
    static const uint8_t call_next[] = { 0xe8, 0, 0, 0, 0 };
    switch (slot->kind) {
    case TR_INSN_CALL:
        return memcmp(slot->bytes, call_next, sizeof call_next) == 0 ? TR_NO_EFFECT : TR_CALLS;
    case TR_INSN_CALL_INDIRECT:
        return TR_CALLS;
    case TR_INSN_RETURN:
        return TR_RETURNS;
    case TR_INSN_JUMP_INDIRECT:
        return TR_JUMPS_INDIRECTLY;
    default:
        return TR_NO_EFFECT;
    }
}

static uint32_t insn_number(struct slot *slot, const struct tr_process *process,
                            struct tr_writer *writer)
{
    if (slot->epoch == process->epoch)
        return slot->insn;
    struct tr_insn insn = { .vaddr = slot->vaddr,
                            .space = process->number,
                            .bits = slot->bits,
                            .kind = slot->kind,
                            .nbytes = slot->nbytes };
    memcpy(insn.bytes, slot->bytes, slot->nbytes);
    slot->epoch = process->epoch;
    slot->insn = tr_layout_locate(process->layout, &insn) ? tr_writer_insn(writer, &insn) : TR_NONE;
    return slot->insn;
}

unsigned tr_slots_stretches(struct tr_slots *slots, uint32_t last, unsigned length,
                            const struct tr_process *process, struct tr_writer *writer,
                            struct tr_stretch stretches[TR_PIECE_MAX_LENGTH])
{
    uint32_t insns[TR_PIECE_MAX_LENGTH];
    uint8_t effects[TR_PIECE_MAX_LENGTH];
    uint32_t n = slots->at[last].first;
    for (unsigned i = 0; i < length; i++, n = slots->at[n].next) {
        insns[i] = insn_number(&slots->at[n], process, writer);
        effects[i] = effect_of(&slots->at[n]);
    }

    unsigned nstretches = 0;
    for (unsigned start = 0, end; start < length; start = end) {
        bool logged = insns[start] != TR_NONE;
        for (end = start + 1; end < length && (insns[end] != TR_NONE) == logged;)
            end++;
        uint32_t run = logged ? tr_writer_run(writer, insns + start, end - start) : TR_NONE;
        stretches[nstretches++] = (struct tr_stretch){ run, end - start, effects[end - 1] };
    }
    return nstretches;
}
