/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* With kernel=1 in a user's own guest: rings 0 to 2 and real mode, as a process of their own. */
#ifndef BOCHS_INSTR_MODULE_OWN_KERNEL_H
#define BOCHS_INSTR_MODULE_OWN_KERNEL_H

#include "entry_point.h"
#include "guest_kind.h"

/* Borrows `program`, whose `binary` may be NULL. Without this call the rest do nothing. */
void tb_own_kernel_start(const struct tb_program *program, bool has_ranges);
/* These return whether the code that follows is recorded. */
bool tb_own_kernel_restart(void);
bool tb_own_kernel_enter(const struct tb_entry *entry);
bool tb_own_kernel_watched_superblock(uint64_t vaddr);
void tb_own_kernel_leave(void);
/* Whether the program turned out to be the kernel. */
bool tb_own_kernel_is_target(void);

#endif
