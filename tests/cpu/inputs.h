/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives a trial its registers and data. */
#ifndef CPU_INPUTS_H
#define CPU_INPUTS_H

#include "state.h"

/* Maps the data. */
void inputs_prepare(struct trial *trial);
/* They depend on nothing but the probe and the trial's number. */
void inputs_choose(struct trial *trial, const struct probe *probe, unsigned number);

#endif
