/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for an ELF file's code: its functions, labels and PLT entries. */
#ifndef BOCHS_INSTR_SYMBOLS_SYMBOLS_H
#define BOCHS_INSTR_SYMBOLS_SYMBOLS_H

#include <gelf.h>

#include "binary.h"

/* Fills `symbols`, `names` and `has_dot_labels`. */
void tb_symbols_read(struct tb_binary *binary, Elf *elf);

/* A symbol before owners are worked out. */
struct tb_raw_symbol {
    uint64_t address, nbytes;
    uint64_t section_end;
    const char *name;
    enum tr_symbol_kind kind;
    unsigned char binding, type; /* STB_ and STT_ */
};

/* Appends a symbol for each PLT entry to `symbols`, which holds all the others. */
void tb_stubs_read(GArray *symbols, GStringChunk *names, Elf *elf);

#endif
