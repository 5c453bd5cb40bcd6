/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The registers, as a signal's frame holds them. */
#ifndef ENGINES_FRAME_H
#define ENGINES_FRAME_H

#include <signal.h>

#include "program.h"

enum { TRAP_FLAG = 0x100, ALIGNMENT_FLAG = 0x40000 };

void frame_prepare(void);
uint32_t random_mxcsr(uint64_t *seed);
/* Sets every register for a pass. A wild one has bad pointers, limited segments or single steps. */
void frame_fill(mcontext_t *context, const struct program *program, bool is_wild, uint64_t *seed);
void frame_note(const mcontext_t *context);
/* libc needs its FS base for all but the plainest calls. */
void frame_restore_libc(void);

#endif
