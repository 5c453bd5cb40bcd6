/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "builder.h"

#include <glib.h>

static void append(struct builder *b, const void *bytes, size_t nbytes)
{
    struct program *p = &b->program;
    g_assert(p->nbytes + nbytes <= MAX_CODE_NBYTES);
    memcpy(p->code + p->nbytes, bytes, nbytes);
    p->nbytes += nbytes;
}

void emit_bytes(struct builder *b, const uint8_t *bytes, size_t nbytes)
{
    append(b, bytes, nbytes);
    b->program.lengths[b->program.nbytes - nbytes] = nbytes;
}

void emit_immediate(struct builder *b, uint64_t value, size_t nbytes)
{
    uint8_t *length = &b->program.lengths[b->program.nbytes - 1];
    while (!*length)
        length--;
    *length += nbytes;
    append(b, &value, nbytes);
}

static void emit_opcode(struct builder *b, unsigned opcode, unsigned reg, unsigned rm)
{
    uint8_t bytes[3], *at = bytes;
    unsigned rex = (opcode & WIDE ? 8 : 0) | reg >> 3 << 2 | rm >> 3;
    if (rex && is_long(b))
        *at++ = 0x40 | rex;
    if (opcode & 0xff00)
        *at++ = 0x0f;
    *at++ = opcode;
    emit_bytes(b, bytes, at - bytes);
}

static void emit_modrm(struct builder *b, unsigned opcode, unsigned mod, unsigned reg, unsigned rm)
{
    emit_opcode(b, opcode, reg, rm);
    emit_immediate(b, mod << 6 | (reg & 7) << 3 | (rm & 7), 1);
}

void emit_registers(struct builder *b, unsigned opcode, unsigned reg, unsigned rm)
{
    emit_modrm(b, opcode, 3, reg, rm);
}

void emit_in_arena(struct builder *b, unsigned opcode, unsigned reg, unsigned at,
                   size_t immediate_nbytes)
{
    enum { SIB_OF_NOTHING = 0x25 };
    bool by_sib = one_in(&b->seed, 2);
    emit_modrm(b, opcode, 0, reg, by_sib ? RSP : RBP);
    if (by_sib)
        emit_immediate(b, SIB_OF_NOTHING, 1);
    bool is_relative = is_long(b) && !by_sib;
    emit_immediate(b, is_relative ? at - (here(b) + 4 + immediate_nbytes) : LOW_ARENA + at, 4);
}

void emit_based(struct builder *b, unsigned opcode, unsigned reg, unsigned base,
                int32_t displacement)
{
    enum { SIB_OF_RSP = 0x24 };
    emit_modrm(b, opcode, 2, reg, base);
    if ((base & 7) == RSP)
        emit_immediate(b, SIB_OF_RSP, 1);
    emit_immediate(b, displacement, 4);
}

void emit_set(struct builder *b, unsigned gpr, uint64_t value)
{
    bool is_wide = is_long(b) && value > UINT32_MAX;
    emit_opcode(b, (is_wide ? WIDE : 0) | 0xb8 | (gpr & 7), 0, gpr);
    emit_immediate(b, value, is_wide ? 8 : 4);
}

void emit_restore(struct builder *b, unsigned gprs)
{
    for (unsigned gpr = 0; gpr < 16; gpr++)
        if (gprs >> gpr & 1 && b->program.pointers[gpr])
            emit_set(b, gpr, b->program.pointers[gpr]);
}

unsigned next_log_slot(struct builder *b)
{
    return AT_LOG + 8 * (b->nlogged++ % LOG_NSLOTS);
}

void emit_log(struct builder *b, unsigned gpr)
{
    emit_in_arena(b, WIDE | 0x89, gpr, next_log_slot(b), 0);
}

unsigned free_register(struct builder *b)
{
    for (;;) {
        unsigned gpr = random_below(&b->seed, is_long(b) ? 16 : 8);
        if (!(b->reserved >> gpr & 1) && !b->program.pointers[gpr])
            return gpr;
    }
}
