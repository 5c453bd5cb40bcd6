/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operands that are likely to find a fault. They are made in advance, since the guest is slow. */
#ifndef CPU_VALUES_H
#define CPU_VALUES_H

#include "probe.h"

#define VECTOR_NBYTES 64

/* Status flags are ORed over the lanes, so only calm or equal lanes show which one was raised. */
enum style { MIXED_EDGES, ONE_EDGE, CALM, ONE_CALM, STYLE_COUNT };
#define VECTORS_PER_STYLE 1024

uint64_t random_integer(uint64_t *seed, unsigned nbits);
void values_prepare(void);
const uint8_t *values_vector(enum value_type type, enum style style, unsigned number);

#endif
