/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs trials on the processor, real or emulated, that runs this program. */
#ifndef CPU_PROCESSOR_H
#define CPU_PROCESSOR_H

#include "state.h"

/* Calls `next` until it returns false, and runs the trial after each call. `next` runs in a signal
 * handler, with nothing interrupted. Registers that the processor lacks get the right values. */
void processor_run(struct trial *trial, bool (*next)(struct trial *trial));

#endif
