/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory in which programs run, and what may befall it between two passes. */
#ifndef ENGINES_ARENA_H
#define ENGINES_ARENA_H

#include "program.h"

#define IN_ARENA(type, at) ((type *)LOW_ARENA + (at) / sizeof(type))

void arena_prepare(void);
void arena_load(const struct program *program);
/* New values near the data. */
void arena_fill(const struct program *program, uint64_t *seed);
/* Changes a mapping or the code, at random. */
void arena_disturb(const struct program *program, uint64_t *seed);
/* Puts other pages, with slightly different code, at the code's address. */
void arena_swap_code(const struct program *program, uint64_t *seed);
/* Undoes a disturbance that made pages fault. False if there was none. */
bool arena_heal(void);
/* Gives the journal what most stores reach, or all that any can. */
void arena_note(bool all);

#endif
