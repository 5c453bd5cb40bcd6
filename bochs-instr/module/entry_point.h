/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognises a program as it starts, in a guest that tells us nothing. */
#ifndef BOCHS_INSTR_MODULE_ENTRY_POINT_H
#define BOCHS_INSTR_MODULE_ENTRY_POINT_H

#include "bochs-instr/recorder/recorder.h"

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
/* The same by the first bytes alone. */
bool tb_program_has_entry_code_at(const struct tb_program *program, uint64_t vaddr);
/* Gives a process the program's code, which starts at this address. */
void tb_program_map(const struct tb_program *program, struct tb_recorder *r,
                    struct tb_process *process, uint64_t entry_vaddr);

#endif
