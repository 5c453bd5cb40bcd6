/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The guest's kernel as a file of code, named by its own list of symbols. */
#ifndef BOCHS_INSTR_SYMBOLS_KALLSYMS_H
#define BOCHS_INSTR_SYMBOLS_KALLSYMS_H

#include "binary.h"

/* `text` is that of /proc/kallsyms. Never freed. */
const struct tb_binary *tb_kallsyms_parse(const char *text);

#endif
