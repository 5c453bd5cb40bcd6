/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every exception to "random operands, and all must be equal". */
#ifndef CPU_RULES_H
#define CPU_RULES_H

#include "encoding.h"
#include "probe.h"

/* False for what cannot be compared between two machines. */
bool rules_admit(const ZydisDecodedInstruction *insn);
/* Adds traits and ignored bits. Returns false for an encoding that cannot be compared. */
bool rules_apply(const struct decoded *decoded, struct probe *probe);

#endif
