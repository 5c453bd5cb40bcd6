/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a random instruction's memory operands point, mostly, at memory. */
#ifndef ENGINES_AIM_H
#define ENGINES_AIM_H

#include "builder.h"

/* The number of the general register that this is a part of, or -1. */
int gpr_of(ZydisRegister reg);
/* Emits what sets registers, and changes the displacement. The instruction must come next.
 * Returns the registers that it set. */
unsigned aim_operands(struct builder *b, struct decoded *decoded);

#endif
