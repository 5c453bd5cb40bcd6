/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "oddities.h"

#include <glib.h>

enum { A = 1 << RAX, B = 1 << RBX, C = 1 << RCX, D = 1 << RDX, R8_UP = 0xff00 };

struct oddity {
    const char *bytes; /* in hexadecimal: one or more instructions that are never parted */
    uint16_t written;
    uint8_t mode_nbits; /* or 0 for both */
};

static const struct oddity oddities[] = {
    { "0f31", A | D },                         /* rdtsc */
    { "0f01f9", A | C | D },                   /* rdtscp */
    { "0fc7f0", A },                           /* rdrand eax */
    { "0fc7fb", B },                           /* rdseed ebx */
    { "0fa2", A | B | C | D },                 /* cpuid */
    { "b901000000 0f01d0", A | C | D },        /* xgetbv: which components are in use */
    { "b8 6e000000 0f05", A | C | R8_UP, 64 }, /* getppid, which leaves the flags in R11 */
    { "b8 18000000 0f05", A | C | R8_UP, 64 }, /* sched_yield */
    { "b8 40000000 cd80", A | R8_UP },         /* getppid */
    { "660fc8", A },                           /* bswap ax, which is undefined */
    { "d9f0" },                                /* f2xm1 */
    { "db0c25 10600010" },                     /* fisttp, which Zydis files under SSE3 */
    { "f390" },                                /* pause */
    { "f30f1efa" },                            /* endbr64 */
    { "c5f877" },                              /* vzeroupper */
    { "f4" },                                  /* hlt */
    { "ec", A },                               /* in al, dx */
    { "f001c0" },                              /* lock add eax, eax, which is invalid */
    { "f301c8", A },                           /* rep add eax, ecx */
    { "486601c8", A, 64 },                     /* a REX that does not come last */
    { "666666666666666666666666666666 90" },   /* 16 bytes */
    { "66e9 00000000", 0, 64 },                /* Intel ignores the prefix */
    { "660f84 00000000", 0, 64 },
    { "6741 8d0425 78563412", A, 64 }, /* LEA with no base, in spite of REX.B */
    { "e8 00000000 58", A },           /* a call that only finds its address */
    { "7401 f0 ff0425 10600010" },     /* a jump past a prefix, to an INC in the log */
    { "9c 810c2400010000 9d" },        /* sets TF */
    { "9c 810c2400000400 9d" },        /* sets AC */
    { "8cd0 8ed0", A },                /* loads SS, which holds interrupts off */
};

static void add_listed(struct builder *b, const struct oddity *oddity)
{
    if (oddity->written & b->reserved ||
        (oddity->mode_nbits && oddity->mode_nbits != b->program.mode_nbits))
        return;
    uint8_t bytes[32];
    size_t nbytes = 0;
    for (const char *at = oddity->bytes; *at; at += 2) {
        at += *at == ' ';
        bytes[nbytes++] = g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]);
    }
    emit_bytes(b, bytes, nbytes);
    if (oddity->written & A)
        emit_log(b, RAX);
    if (oddity->written & R8_UP && is_long(b))
        emit_log(b, 11);
    emit_restore(b, oddity->written);
}

void add_oddity(struct builder *b)
{
    add_listed(b, &RANDOM_OF(&b->seed, oddities));
}

void add_flags_reader(struct builder *b)
{
    static const struct oddity lahf = { "9f", A };
    unsigned way = random_below(&b->seed, 3), condition = random_below(&b->seed, 16);
    if (way == 0) {
        EMIT(b, 0x9c);                                  /* pushf */
        emit_in_arena(b, 0x8f, 0, next_log_slot(b), 0); /* pop */
    } else if (way == 1) {
        add_listed(b, &lahf);
    } else {
        emit_in_arena(b, 0x0f90 | condition, 0, next_log_slot(b), 0); /* setcc */
    }
}

void add_mxcsr_access(struct builder *b)
{
    emit_in_arena(b, 0x0fae, 3, next_log_slot(b), 0); /* stmxcsr */
    if (one_in(&b->seed, 2))
        emit_in_arena(b, 0x0fae, 2, AT_MXCSRS + 4 * random_below(&b->seed, PAGE_NBYTES / 4), 0);
}
