/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "aim.h"

#include <glib.h>

int gpr_of(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? ZydisRegisterGetId(whole) : -1;
}

/* An offset in the arena, for an operand of that size. */
static int choose_target(struct builder *b, unsigned nbytes)
{
    static const int edges[] = { AT_WRITABLE, AT_MXCSRS, ARENA_NBYTES };
    uint64_t *seed = &b->seed;
    if (b->writes_code && one_in(seed, 4)) {
        int at = b->program.start - nbytes - random_below(seed, REACH / 2);
        return at + (one_in(seed, 3) ? AT_CODE_ALIAS : AT_CODE);
    }
    if (one_in(seed, 60)) {
        int edge = RANDOM_OF(seed, edges);
        return edge - random_below(seed, nbytes + 1);
    }
    if (one_in(seed, 16))
        return AT_DATA - random_below(seed, nbytes + 1);
    int at = AT_DATA - REACH + random_below(seed, 2 * REACH - VECTOR_NBYTES);
    unsigned alignment = 1 << g_bit_storage(MIN(nbytes, VECTOR_NBYTES) / 2 | 1);
    return one_in(seed, nbytes < 16 ? 4 : 12) ? at : at & -(int)alignment;
}

/* A gather's indexes are random, so only their top bits are kept. */
static void shrink_indexes(struct builder *b, const struct decoded *decoded, ZydisRegister index)
{
    bool is_evex = decoded->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    bool is_wide = decoded->insn.opcode & 1;
    uint8_t number = ZydisRegisterGetId(index);
    struct fields shift = { .mode_nbits = b->program.mode_nbits,
                            .scheme = is_evex ? EVEX : VEX,
                            .pp = 1,
                            .map = 1,
                            .opcode = 0x72 + is_wide,
                            .w = is_wide,
                            .length = 1 + is_evex,
                            .mod = 3,
                            .reg = 2,
                            .rm = number,
                            .vvvv = number,
                            .tail = { is_wide ? 59 : 27 } };
    struct decoded encoded;
    if (encode(&shift, &encoded))
        emit_bytes(b, encoded.bytes, encoded.insn.length);
}

/* Returns the index's value, or the least that it can have. */
static uint64_t set_index(struct builder *b, const ZydisDecodedOperand *op, unsigned *written)
{
    int index = gpr_of(op->mem.index);
    if (b->program.pointers[index])
        return b->program.pointers[index];
    *written |= 1 << index;
    if (op->size < 128 && one_in(&b->seed, 3)) {
        emit_registers(b, WIDE | 0x0fb6, index, index); /* movzx */
        return 0;
    }
    uint64_t value = random_integer(&b->seed, b->program.mode_nbits);
    if (op->mem.base == ZYDIS_REGISTER_NONE || b->program.pointers[gpr_of(op->mem.base)])
        value = 16 * ((int64_t)random_below(&b->seed, 5) - 2);
    emit_set(b, index, value);
    return value;
}

static void set_displacement(struct decoded *decoded, uint64_t value)
{
    memcpy(decoded->bytes + decoded->insn.raw.disp.offset, &value, decoded->insn.raw.disp.size / 8);
}

/* The pointer stays, and points near the data already. */
static void aim_by_pointer(struct builder *b, struct decoded *decoded, int at)
{
    bool is_scaled = decoded->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX &&
                     decoded->insn.raw.disp.size == 8;
    set_displacement(decoded, is_scaled ? random_below(&b->seed, 5) - 2 : (uint32_t)(int8_t)at);
}

static unsigned aim_operand(struct builder *b, struct decoded *decoded,
                            const ZydisDecodedOperand *op)
{
    unsigned written = 0, address_nbits = decoded->insn.address_width;
    int at = choose_target(b, MAX(op->size / 8, 1));
    int base = gpr_of(op->mem.base), index = gpr_of(op->mem.index);
    uint64_t segment = op->mem.segment == ZYDIS_REGISTER_FS   ? FS_BASE
                       : op->mem.segment == ZYDIS_REGISTER_GS ? GS_BASE
                                                              : 0;
    bool reaches_far = address_nbits == 64 && (base >= 0 || decoded->insn.raw.disp.size == 64);
    uint64_t rest = (reaches_far ? b->arena : LOW_ARENA) + at - segment;
    if (op->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        shrink_indexes(b, decoded, op->mem.index);
    else if (index >= 0 && index != base)
        rest -= op->mem.scale * set_index(b, op, &written);

    if (ZydisRegisterGetClass(op->mem.base) == ZYDIS_REGCLASS_IP) {
        set_displacement(decoded, rest - (LOW_ARENA + here(b) + decoded->insn.length));
    } else if (base < 0) {
        set_displacement(decoded, rest);
    } else if (b->reserved >> base & 1 ||
               (b->program.pointers[base] && !segment && base != index && (index < 0 || written) &&
                op->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)) {
        aim_by_pointer(b, decoded, at);
    } else {
        rest = (rest - op->mem.disp.value) & low_bits(address_nbits);
        rest /= base == index ? op->mem.scale + 1 : 1;
        emit_set(b, base, rest | (random_bits(&b->seed) & ~low_bits(address_nbits)));
        written |= 1 << base;
    }
    return written;
}

unsigned aim_operands(struct builder *b, struct decoded *decoded)
{
    unsigned written = 0;
    for (unsigned i = 0; i < decoded->insn.operand_count; i++) {
        const ZydisDecodedOperand *op = &decoded->operands[i];
        if (op->type == ZYDIS_OPERAND_TYPE_MEMORY && op->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
            !(op->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && gpr_of(op->mem.base) == RSP))
            written |= aim_operand(b, decoded, op);
    }
    return written;
}
