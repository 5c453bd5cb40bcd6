/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An instruction's operands in a trial, and the ways in which it can end. */
#ifndef CPU_MACHINE_H
#define CPU_MACHINE_H

#include "tests/cpu/encoding.h"
#include "tests/cpu/state.h"

struct machine {
    struct trial *trial;
    struct decoded decoded;
    const ZydisDecodedOperand *operands[4]; /* without the write mask and the immediate */
    unsigned noperands;
};

/* Which elements of an operand an instruction touches. */
struct elements {
    uint64_t mask;
    unsigned nbytes;
};

struct vector {
    uint8_t bytes[64];
};

void machine_start(struct machine *machine, struct trial *trial);
/* Returns false, for the caller to pass on. */
bool machine_trap(struct machine *machine, enum trap trap);
void machine_complete(struct machine *machine);

/* A register is read whole. These three return false after a fault, with nothing stored. */
bool machine_read(struct machine *machine, const ZydisDecodedOperand *op, struct elements elements,
                  struct vector *value);
bool machine_reach(struct machine *machine, const ZydisDecodedOperand *op,
                   struct elements elements);
/* A register is written whole. */
bool machine_write(struct machine *machine, const ZydisDecodedOperand *op, struct elements elements,
                   const struct vector *value);

uint64_t machine_address(const struct machine *machine, const ZydisDecodedOperand *op);

#endif
