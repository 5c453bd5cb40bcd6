/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of Linux's system calls, and of the CPU's exceptions. */
#ifndef BOCHS_INSTR_SYMBOLS_CAUSES_H
#define BOCHS_INSTR_SYMBOLS_CAUSES_H

#include "libtrace/include/model.h"

/* For the caller to free. One that has no name here is called by its number. */
char *tb_cause_name(enum tr_cause_kind kind, uint32_t number);

#endif
