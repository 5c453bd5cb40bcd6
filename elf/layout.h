/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds things in an ELF file. What these return lasts as `elf` does, which may be NULL. */
#ifndef ELF_LAYOUT_H
#define ELF_LAYOUT_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* The first such section, or NULL. */
Elf_Scn *tr_elf_section_of_type(Elf *elf, uint32_t type, GElf_Shdr *header);
Elf_Scn *tr_elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);

/* The bytes that are loaded at `address`. NULL unless the file holds them all. */
const uint8_t *tr_elf_bytes(Elf *elf, uint64_t address, uint64_t nbytes);

/* A signed little-endian word of 32 bits, widened so that it can be added to an address. */
static inline uint64_t tr_elf_offset_at(const uint8_t *bytes)
{
    return (uint64_t)(int32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16 |
                               (uint32_t)bytes[3] << 24);
}

/* The size of the function that starts at `address`, by the tables for unwinding; else 0. */
uint64_t tr_elf_unwound_nbytes(Elf *elf, uint64_t address);

#endif
