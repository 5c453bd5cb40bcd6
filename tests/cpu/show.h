/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef CPU_SHOW_H
#define CPU_SHOW_H

#include <stdio.h>

#include "state.h"

/* One line: the instruction, its inputs and what changed, with tabs between them. */
void show_trial(const struct trial *trial, FILE *out);

#endif
