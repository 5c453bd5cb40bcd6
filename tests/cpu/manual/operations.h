/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an instruction computes in one element of its destination. */
#ifndef CPU_OPERATIONS_H
#define CPU_OPERATIONS_H

#include <stddef.h>

#include "number.h"

#define MAX_SOURCES 3

struct lane {
    struct environment env;
    const struct format *from, *to;
    uint32_t traits;
    unsigned index, immediate;
    uint64_t bits[MAX_SOURCES];
    struct number x[MAX_SOURCES]; /* the same sources, unpacked */
};

enum operation_trait {
    PASSES_NAN = 1 << 0,       /* the first among the sources is the result */
    REPORTS_DENORMAL = 1 << 1, /* in any source, if nothing of higher priority happens */
    NEVER_TRAPS = 1 << 2,      /* runs as if every exception were masked */
    IMMEDIATE_ROUNDS = 1 << 3, /* with its low three bits */
    TRUNCATES = 1 << 4,
    SCALAR = 1 << 5, /* though the mnemonic's type does not say so */
    SETS_EFLAGS = 1 << 6,
    QUIET = 1 << 7, /* a quiet NaN is not invalid */
    NEGATES_PRODUCT = 1 << 8,
    SUBTRACTS_EVEN = 1 << 9, /* in the elements with such an index */
    SUBTRACTS_ODD = 1 << 10,
    CONJUGATES = 1 << 11,
    ACCUMULATES = 1 << 12,
    SATURATES = 1 << 13,
};

struct operation {
    /* A regular expression. The groups "from" and "to" name types, and "order" an FMA's sources. */
    const char *mnemonics;
    uint64_t (*compute)(struct lane *lane);
    unsigned nsources; /* the last operands, which may include the destination */
    uint32_t traits;
};

/* The first row that matches counts. */
extern const struct operation operations[];
extern const size_t noperations;

/* Unpacks `lane->bits` and returns the result's. */
uint64_t operation_apply(const struct operation *operation, struct lane *lane);

#endif
