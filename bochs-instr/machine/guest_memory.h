/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The guest's memory. Every address and length is checked: they come from the guest. */
#ifndef BOCHS_INSTR_MACHINE_GUEST_MEMORY_H
#define BOCHS_INSTR_MACHINE_GUEST_MEMORY_H

#include "emulator.h"

/* NULL unless all of it is ordinary RAM. */
uint8_t *tb_guest_physical(uint64_t paddr, uint64_t nbytes);

/* In the current address space. False when a page is absent, perhaps after copying a part. */
bool tb_guest_read(uint64_t vaddr, void *data, size_t nbytes);
bool tb_guest_write(uint64_t vaddr, const void *data, size_t nbytes);

#endif
