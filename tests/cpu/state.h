/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All that an instruction can read or change, laid out alike for every processor. */
#ifndef CPU_STATE_H
#define CPU_STATE_H

#include "probe.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };
enum segment { ES, CS, SS, DS, FS, GS, SEGMENT_COUNT };

/* The same bits in MXCSR, the x87's status word and its control word. */
enum {
    FLAG_INVALID = 1,
    FLAG_DENORMAL = 2,
    FLAG_ZERO_DIVIDE = 4,
    FLAG_OVERFLOW = 8,
    FLAG_UNDERFLOW = 16,
    FLAG_INEXACT = 32,
    ALL_FLAGS = 63
};
enum { MXCSR_DAZ = 1 << 6, MXCSR_MASKS_SHIFT = 7, MXCSR_ROUNDING_SHIFT = 13, MXCSR_FTZ = 1 << 15 };
enum {
    X87_C0 = 1 << 8,
    X87_C1 = 1 << 9,
    X87_C2 = 1 << 10,
    X87_C3 = 1 << 14,
};
enum { X87_TOP_SHIFT = 11, X87_PENDING = 0x8080 };

/* An instruction that completes runs into an INT3. */
enum trap { TRAP_BREAKPOINT = 3, TRAP_PROTECTION = 13, TRAP_PAGE = 14, TRAP_SIMD = 19 };

struct state {
    uint64_t trap, signal;
    uint64_t fault_page; /* with TRAP_PAGE */
    uint64_t rip, flags, gpr[16];
    uint64_t selectors[SEGMENT_COUNT], fs_base, gs_base;
    uint64_t mxcsr, x87_control, x87_status, x87_tags;
    uint64_t x87[8][2]; /* from the top of the stack down */
    uint64_t masks[8];
    uint64_t vectors[32][8];
};

#define DATA ((uint8_t *)DATA_START)

/* One run of a probe. The data after it are at DATA. */
struct trial {
    const struct probe *probe;
    struct state before, after;
    uint64_t addresses[MAX_ADDRESSES];
    uint8_t data_before[DATA_NBYTES];
};

/* How many of an operand's bytes lie in the data, and from which offset. */
static inline unsigned data_overlap(uint64_t address, unsigned nbytes, unsigned *offset)
{
    uint64_t start = address > DATA_START ? address : DATA_START;
    uint64_t end = address + nbytes;
    if (end > DATA_START + DATA_NBYTES)
        end = DATA_START + DATA_NBYTES;
    *offset = start < end ? start - DATA_START : 0;
    return start < end ? end - start : 0;
}

#endif
