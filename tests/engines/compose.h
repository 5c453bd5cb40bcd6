/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef ENGINES_COMPOSE_H
#define ENGINES_COMPOSE_H

#include "program.h"

/* Makes a loop of random instructions, branches, calls and stores to code, which ends in a trap. */
void compose(uint64_t seed, struct program *program);

#endif
