/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program while it is written, and the few instructions that hold it together. */
#ifndef ENGINES_BUILDER_H
#define ENGINES_BUILDER_H

#include <stddef.h>

#include "catalog.h"
#include "program.h"
#include "tests/cpu/random.h"

struct builder {
    struct program program;
    uint64_t seed;
    uint64_t arena;        /* that most of its addresses point into */
    enum kind kinds[4];    /* of most of its instructions */
    uint8_t favourites[4]; /* registers, so that instructions depend on each other */
    uint16_t reserved;     /* registers that nothing may write, such as a loop's counter */
    bool writes_code;
    unsigned depth, nlogged;
};

/* Opcodes above 0xff start with 0x0f. WIDE asks for the mode's own operand size. */
enum { WIDE = 1 << 16 };

#define EMIT(b, ...)                                                                               \
    emit_bytes(b, (const uint8_t[]){ __VA_ARGS__ }, sizeof(const uint8_t[]){ __VA_ARGS__ })

static inline bool is_long(const struct builder *b)
{
    return b->program.mode_nbits == 64;
}

/* The offset in the arena of the next instruction. */
static inline unsigned here(const struct builder *b)
{
    return b->program.start + b->program.nbytes;
}

void emit_bytes(struct builder *b, const uint8_t *bytes, size_t nbytes);
/* Lengthens the last instruction. */
void emit_immediate(struct builder *b, uint64_t value, size_t nbytes);
void emit_registers(struct builder *b, unsigned opcode, unsigned reg, unsigned rm);
/* On the arena's byte `at`. An immediate of that many bytes must follow. */
void emit_in_arena(struct builder *b, unsigned opcode, unsigned reg, unsigned at,
                   size_t immediate_nbytes);
/* On [base + displacement]; the displacement is its last 4 bytes. */
void emit_based(struct builder *b, unsigned opcode, unsigned reg, unsigned base,
                int32_t displacement);
/* Leaves the flags alone. */
void emit_set(struct builder *b, unsigned gpr, uint64_t value);
/* Gives those of these registers that are pointers their first values again. */
void emit_restore(struct builder *b, unsigned gprs);
void emit_log(struct builder *b, unsigned gpr);
unsigned next_log_slot(struct builder *b);
/* Neither reserved nor a pointer. */
unsigned free_register(struct builder *b);

#endif
