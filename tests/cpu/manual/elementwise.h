/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The frame that the manual repeats around each operation: masks, rounding and exceptions. */
#ifndef CPU_ELEMENTWISE_H
#define CPU_ELEMENTWISE_H

#include "machine.h"

bool elementwise_knows(ZydisMnemonic mnemonic);
/* False after a trap. */
bool elementwise_run(struct machine *machine);

#endif
