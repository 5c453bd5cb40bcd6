/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a trial changed, less what the instruction's definition leaves open. */
#ifndef CPU_OUTCOME_H
#define CPU_OUTCOME_H

#include <stdio.h>

#include "state.h"

/* Returns its hash, and puts the data back as they were. With `text`, it also writes one line
 * there, with the instruction, its inputs and the changes. */
uint64_t outcome_take(struct trial *trial, FILE *text);

#endif
