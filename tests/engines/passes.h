/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a program several times, from different states, and notes all state at each signal. */
#ifndef ENGINES_PASSES_H
#define ENGINES_PASSES_H

#include "program.h"

void passes_prepare(void);
/* Returns how many signals it took. */
unsigned passes_run(const struct program *program);

#endif
