/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded traces with marks' operands and data accesses, spelled out step by step. */
#ifndef TESTS_UNIT_LIBTRACE_SCRIPT_H
#define TESTS_UNIT_LIBTRACE_SCRIPT_H

#include "sample.h"

struct script {
    struct sample sample;
    GArray *operands;             /* struct tr_mark_operand, by step */
    GArray *accesses;             /* struct tr_access */
    GArray *first_access;         /* uint32_t, by step, and one more */
    struct tr_access_lists lists; /* the same accesses */
};

void script_init(struct script *script, uint32_t seed, uint32_t nblocks, uint32_t nsteps,
                 uint32_t nchunks);
void script_clear(struct script *script);
bool script_has_operand(const struct script *script, size_t step);
/* The trace, with at most `batch` steps handed over at a time. */
GString *script_write(const struct script *script, size_t batch);

#endif
