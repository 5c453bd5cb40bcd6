/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of an instruction, which are turned into bytes for Zydis to judge. */
#ifndef CPU_ENCODING_H
#define CPU_ENCODING_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

enum scheme { LEGACY, VEX, EVEX };

/* Register numbers are as the assembler has them: none is inverted. */
struct fields {
    uint8_t mode_nbits, scheme;
    uint8_t lock, repeat; /* a prefix byte, or 0 */
    bool operand_prefix, address_prefix;
    bool optional_rex; /* or for VEX, the three-byte form */
    uint8_t pp, map, opcode, w, length;
    uint8_t aaa, z, b;
    uint8_t mod, reg, rm, vvvv;
    uint8_t scale, index, base; /* of the SIB byte, which rm = 4 calls for */
    uint8_t tail[12];           /* whatever the displacement and immediates take */
};

struct decoded {
    uint8_t bytes[32];
    ZydisDecodedInstruction insn;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* False when the fields make no instruction, or not one with that scheme and opcode. Leaves the
 * operands unset. */
bool encode(const struct fields *fields, struct decoded *decoded);
/* Decodes `decoded->bytes`, operands too. */
void decode(unsigned mode_nbits, struct decoded *decoded);

#endif
