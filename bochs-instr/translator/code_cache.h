/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory that translated code runs from. It is a file, written by system calls and mapped only
 * to be executed, so that no address in the process can store to it. */
#ifndef BOCHS_INSTR_TRANSLATOR_CODE_CACHE_H
#define BOCHS_INSTR_TRANSLATOR_CODE_CACHE_H

#include "assembler.h"

/* The most that may be emitted between tb_code_begin() and tb_code_commit(). */
#define TB_CODE_MAX_NBYTES (64 * 1024)

/* False, with errno set, if the host refuses. */
bool tb_code_cache_open(void);
/* False if the cache is full. */
bool tb_code_begin(struct tb_code *code);
/* False if the host has no memory for it. */
bool tb_code_commit(const struct tb_code *code);
/* Frees all that was committed after this. */
void tb_code_cache_rewind(const struct tb_code *code);

#endif
