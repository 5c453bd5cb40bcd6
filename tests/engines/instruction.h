/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef ENGINES_INSTRUCTION_H
#define ENGINES_INSTRUCTION_H

#include "builder.h"

/* Adds a random instruction, after what aims its addresses and before what saves its results. */
void instruction_add(struct builder *b, enum kind kind);

#endif
