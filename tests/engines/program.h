/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A random program, and the memory in which it runs. */
#ifndef ENGINES_PROGRAM_H
#define ENGINES_PROGRAM_H

#include "tests/cpu/state.h"
#include "tests/cpu/values.h"

/* The arena is mapped twice. The two share code and controls, and each has data of its own. */
#define LOW_ARENA UINT64_C(0x10000000)
#define HIGH_ARENA (LOW_ARENA + UINT64_C(0x7e0000000000))

/* Offsets in the arena. What is not named has nothing mapped. */
enum {
    AT_CODE = 0,
    CODE_NBYTES = 2 * PAGE_NBYTES,
    AT_CODE_ALIAS = 3 * PAGE_NBYTES, /* the same pages, not executable */
    AT_COUNTER = 6 * PAGE_NBYTES,    /* the rounds that the program's main loop has left */
    AT_DETOUR = AT_COUNTER + 8,      /* what is added to the targets of indirect branches */
    AT_LOG = AT_COUNTER + 16,        /* where the program leaves results that it would overwrite */
    LOG_NSLOTS = 46,
    AT_WRITABLE = 8 * PAGE_NBYTES,
    WRITABLE_NBYTES = 3 * PAGE_NBYTES,
    AT_STACK = AT_WRITABLE + PAGE_NBYTES, /* most accesses lie within REACH of these two */
    AT_DATA = AT_STACK + PAGE_NBYTES,
    REACH = 256,
    AT_MXCSRS = AT_WRITABLE + WRITABLE_NBYTES, /* a read-only page of valid values */
    ARENA_NBYTES = AT_MXCSRS + PAGE_NBYTES,
};

#define FS_BASE 0x01234540
#define GS_BASE 0x00056780

#define MAX_CODE_NBYTES 2048
#define MAX_PATCHES 8

struct program {
    uint64_t seed;
    uint64_t pointers[16]; /* what each register must hold at the start, or 0 for any value */
    uint64_t integers[32];
    uint8_t vectors[32][VECTOR_NBYTES];
    uint16_t start, nbytes;                  /* its place in the code pages */
    uint16_t patches[MAX_PATCHES], npatches; /* offsets of bytes that may take any value */
    uint8_t mode_nbits;
    uint8_t code[MAX_CODE_NBYTES];
    uint8_t lengths[MAX_CODE_NBYTES]; /* of the instruction that starts there, or 0 */
};

#define NOP 0x90
#define INT3 0xcc

#endif
