/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the trace needs from a file of code, read once, when the guest maps it. */
#ifndef BOCHS_INSTR_SYMBOLS_BINARY_H
#define BOCHS_INSTR_SYMBOLS_BINARY_H

#include "elf/symbols.h"

struct tb_segment {
    uint64_t address, nbytes, offset, file_nbytes;
    bool executable, writable;
};

struct tb_binary {
    char *path, *sha256, *build_id;
    uint64_t entry;
    unsigned bits;
    bool is_position_independent;
    GArray *segments; /* struct tb_segment; none unless it is an ELF file that could be read */
    struct tr_elf_symbols symbols;
    struct tb_probe_sites *probe_sites; /* NULL unless probes were sought in it */
};

/* What mremap did. */
struct tb_move {
    uint64_t from, to, nbytes;
    bool replaces; /* the program chose `to`, where something may have lain */
};

/* Borrows `fd`, which may be -1 or no ELF file: the binary then has only its path. Never freed. */
struct tb_binary *tb_binary_read(int fd, const char *path, const char *sha256);

/* The load bias, given that `nbytes` from `offset` in the file are mapped at `vaddr`. */
uint64_t tb_binary_bias(const struct tb_binary *binary, uint64_t vaddr, uint64_t nbytes,
                        uint64_t offset);

#endif
