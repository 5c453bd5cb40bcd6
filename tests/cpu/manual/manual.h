/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pseudocode of Intel's manual, for the extensions that no processor in hashes/ has. */
#ifndef CPU_MANUAL_H
#define CPU_MANUAL_H

#include "tests/cpu/state.h"

bool manual_knows(const struct probe *probe);
/* Sets `trial->after` and changes DATA, just as processor_run() would. */
void manual_run(struct trial *trial);

#endif
