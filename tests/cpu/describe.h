/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef CPU_DESCRIBE_H
#define CPU_DESCRIBE_H

#include "encoding.h"
#include "probe.h"

/* Notes the instruction and what Zydis knows of its operands. Returns false for an address that
 * cannot be aimed at the data. */
bool describe(const struct decoded *decoded, struct probe *probe);

#endif
