/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stages of symbols.c, which each add to an array of raw symbols. */
#ifndef ELF_RAW_SYMBOLS_H
#define ELF_RAW_SYMBOLS_H

#include "symbols.h"

/* A symbol before owners are worked out. */
struct tr_raw_symbol {
    uint64_t address, nbytes;
    uint64_t section_end;
    const char *name;
    enum tr_symbol_kind kind;
    unsigned char binding, type; /* STB_ and STT_ */
    bool is_alias_only;          /* it yields to any other name for its address */
};

/* By address, and the name that people know an address by comes first. */
void tr_raw_symbols_sort(GArray *raw);
/* Sorts them, and makes them the list of `symbols`, which has none yet. */
void tr_raw_symbols_finish(GArray *raw, struct tr_elf_symbols *symbols);
/* In a sorted array: the index of the first symbol at or above `address`. */
uint32_t tr_raw_symbols_search(const GArray *raw, uint64_t address);

/* NULL past the end. */
static inline struct tr_raw_symbol *tr_raw_symbol_at(const GArray *raw, uint32_t index)
{
    return index < raw->len ? &g_array_index(raw, struct tr_raw_symbol, index) : NULL;
}

/* These two take a sorted array. This one fills in `slots` and `got_address`. */
void tr_elf_read_slots(struct tr_elf_symbols *symbols, const GArray *raw, Elf *code);
/* Gives an IFUNC's names to the routines that its resolver chooses among. */
void tr_elf_add_ifuncs(struct tr_elf_symbols *symbols, GArray *raw, Elf *code);
/* Names each PLT entry, in place of any symbols that the linker gave the PLT. */
void tr_elf_add_stubs(struct tr_elf_symbols *symbols, GArray *raw, Elf *code);

#endif
