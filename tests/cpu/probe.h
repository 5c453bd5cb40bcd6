/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A probe is one encoded instruction, with all that it takes to run it without a decoder. */
#ifndef CPU_PROBE_H
#define CPU_PROBE_H

#include <stdbool.h>
#include <stdint.h>

/* Both lie below 4 GiB, for 32-bit code, and have nothing mapped beside them. */
#define PAGE_NBYTES 4096
#define CODE_PAGE 0x10000000
#define CODE_START (CODE_PAGE + PAGE_NBYTES / 2)
#define DATA_START 0x40000000
#define DATA_NBYTES (2 * PAGE_NBYTES)
#define DATA_MIDDLE (DATA_START + PAGE_NBYTES)

#define MAX_INPUTS 8
#define MAX_ADDRESSES 2
#define NO_REGISTER 0xff

enum value_type {
    INT8,
    INT16,
    INT32,
    INT64,
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOAT80,
    BCD,
    SELECTOR,
    MASK,
    VALUE_TYPE_COUNT
};

enum storage { IN_GPR, IN_VECTOR, IN_MASK, IN_MMX, IN_X87, IN_MEMORY };

struct input {
    uint8_t storage;
    uint8_t number; /* of the register, or of the address */
    uint8_t type;
};

struct address {
    int64_t displacement; /* relative to nothing, even where the encoding is relative to RIP */
    uint16_t nbytes;
    uint8_t base, index, scale;
    uint8_t nbits;
    uint8_t vector_index_nbytes; /* of one index of a gather or scatter; otherwise 0 */
};

/* What an instruction needs beyond random operands, and what its definition leaves open. */
enum trait {
    USES_X87 = 1 << 0,
    USES_SEGMENTS = 1 << 1,
    REPEATS = 1 << 2,        /* RCX is a count */
    COUNT_BELOW_16 = 1 << 3, /* in CL */
    LOADS_MXCSR = 1 << 4,
    LOADS_IMAGE = 1 << 5, /* of FXSAVE or XSAVE */
    STORES_IMAGE = 1 << 6,
    SELECTS_COMPONENTS = 1 << 7, /* in EDX:EAX */
    COMPACT_IMAGE = 1 << 8,
    WIDE_IMAGE = 1 << 9,           /* with AVX-512's registers */
    STORES_ENVIRONMENT = 1 << 10,  /* the x87's */
    STOPS_MIDWAY = 1 << 11,        /* how much is done before a fault is open */
    APPROXIMATES = 1 << 12,        /* in its first input, or for the x87 on the stack */
    NEVER_FAULTS = 1 << 13,        /* processors disagree on when it does, so give it no cause */
    IS_ALIGNED = 1 << 14,          /* Intel demands that, and AMD does not */
    PUSHES_SELECTOR = 1 << 15,     /* of 32 bits, Intel writes only 16 */
    RETURNS_BELOW_4_GIB = 1 << 16, /* what 32-bit code makes of a higher address is open */
    MIXES_NANS = 1 << 17,          /* which of several NaNs reaches which element is open */
    ROUNDS_TO_FP16 = 1 << 18,
};

struct probe {
    uint64_t seed;
    uint64_t features; /* a bit for each row in extensions.c */
    struct address addresses[MAX_ADDRESSES];
    struct input inputs[MAX_INPUTS];
    uint32_t traits;
    uint32_t ignored_flags;
    uint16_t ignored_x87_status, ignored_mxcsr;
    uint16_t zero_extended; /* a bit for each of YMM0 to YMM15 whose upper half of ZMM is cleared */
    uint16_t mnemonic;
    uint8_t bytes[15], length;
    uint8_t mode_nbits;
    uint8_t ninputs, naddresses, ntrials;
};

#endif
