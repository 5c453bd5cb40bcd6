/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a file that exists only in the guest's memory, such as a memfd, unnoticed by the guest. */
#ifndef BOCHS_INSTR_MACHINE_PAGE_CACHE_H
#define BOCHS_INSTR_MACHINE_PAGE_CACHE_H

#include <stdint.h>

/*
 * A descriptor for a copy, in whole pages, of the file whose byte `offset` is at `paddr`.
 * -1 unless the file starts with `magic` and the guest's kernel is laid out as expected.
 */
int tb_page_cache_copy_file(uint64_t paddr, uint64_t offset, const char *magic);

#endif
