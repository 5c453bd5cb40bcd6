/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A form on its way to one encoding, with random registers, address and immediates. */
#ifndef CPU_DRAFT_H
#define CPU_DRAFT_H

#include "encoding.h"

#define ANY_IMMEDIATE (-1)

struct draft {
    struct fields fields;
    struct decoded decoded;
    uint64_t key, seed;
};

void draft_vary(struct draft *draft);
/* Sets one of `draft->fields`, unless that would make another form. */
void draft_try(struct draft *draft, uint8_t *field, unsigned value);
/* Makes the bytes, with this first immediate. False if the fields have left the form. */
bool draft_finish(struct draft *draft, int immediate);

#endif
