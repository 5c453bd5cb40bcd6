/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognises a program as it starts, in a guest that tells us nothing. */
#ifndef BOCHS_INSTR_MODULE_ENTRY_POINT_H
#define BOCHS_INSTR_MODULE_ENTRY_POINT_H

#include "bochs-instr/ring/ring.h"
#include "bochs-instr/symbols/binary.h"

struct tb_program {
    struct tb_binary *binary;
    GMappedFile *file;
    const uint8_t *entry_code; /* to the end of its segment */
    size_t entry_code_nbytes;
};

/* Returns NULL, or a message that the caller frees. */
char *tb_program_open(struct tb_program *program, const char *path);
/* A quick test of decoded code, at any load address. */
bool tb_program_may_start_with(const struct tb_program *program,
                               const struct tb_superblock *superblock);
/* Whether the current address space holds this program, with its entry point at `vaddr`,
 * which is in a page that is present. */
bool tb_program_starts_at(const struct tb_program *program, uint64_t vaddr);

#endif
