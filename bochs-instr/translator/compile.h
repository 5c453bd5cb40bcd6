/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Divides a superblock between the host and the interpreter, and emits the host's parts. */
#ifndef BOCHS_INSTR_TRANSLATOR_COMPILE_H
#define BOCHS_INSTR_TRANSLATOR_COMPILE_H

#include "assembler.h"
#include "translator.h"

/* Returns the first of its translations, which starts at its start. `is_eager` leaves none out. */
struct tb_translation *tb_compile(struct tb_code *code, const struct tb_source *source,
                                  const struct tb_guest *guest, bool is_eager);

#endif
