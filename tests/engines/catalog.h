/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The forms that random programs draw on, sorted into kinds so that common ones come often. */
#ifndef ENGINES_CATALOG_H
#define ENGINES_CATALOG_H

#include "tests/cpu/encoding.h"

enum kind {
    KIND_COMMON, /* the integer instructions that compilers use most */
    KIND_INTEGER,
    KIND_STACK,
    KIND_SSE,
    KIND_AVX,
    KIND_FMA,
    KIND_AVX512,
    KIND_MASK,
    KIND_X87, /* and MMX */
    KIND_SYSTEM,
    KIND_COUNT
};

/* `features` are the guest's. */
void catalog_prepare(uint64_t features);
/* Now and then a form that the guest lacks. None is a near branch. */
const struct fields *catalog_pick(uint64_t *seed, unsigned mode_nbits, enum kind kind);

#endif
