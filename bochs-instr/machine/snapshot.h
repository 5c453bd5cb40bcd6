/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A booted machine on disk. Its RAM is stored without the empty parts, and mapped, not read. */
#ifndef BOCHS_INSTR_MACHINE_SNAPSHOT_H
#define BOCHS_INSTR_MACHINE_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `dir` exists. On failure each returns false, with errno set. */
bool tb_snapshot_save(const char *dir);
bool tb_snapshot_restore(const char *dir);

/* A new descriptor for the kernel's 32-bit or 64-bit vDSO, or -1. */
int tb_snapshot_open_vdso(const char *dir, unsigned bits);
/* The text of /proc/kallsyms is saved too. The caller frees what is read, which may be empty. */
void tb_snapshot_add_kallsyms(const char *text, size_t nbytes);
char *tb_snapshot_read_kallsyms(const char *dir);
/* The address of a global function of the kernel's, or 0. Only the text before it is read. */
uint64_t tb_snapshot_find_function(const char *dir, const char *name);

#endif
