/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names for an ELF file's code: its functions, labels, PLT entries and GOT slots. */
#ifndef ELF_SYMBOLS_H
#define ELF_SYMBOLS_H

#include <gelf.h>
#include <glib.h>

#include "libtrace/include/model.h"

/* An IFUNC's resolver is named as GCC names those that it writes. */
#define TR_RESOLVER_SUFFIX ".resolver"

struct tr_elf_symbols {
    /* struct tr_symbol, by address. Each owner comes before the symbols that it owns, and
     * `owner` is an index here. */
    GArray *list;
    GHashTable *slots;    /* from the address of a GOT slot to a name such as "puts@plt" */
    uint64_t got_address; /* that 32-bit code keeps in a register */
    bool has_dot_labels;
    GStringChunk *names;
};

/* `debug` adds its symbol table to that of `code`. Either may be NULL. */
void tr_elf_symbols_read(struct tr_elf_symbols *symbols, Elf *code, Elf *debug);
void tr_elf_symbols_clear(struct tr_elf_symbols *symbols);

/* The index of the symbol that owns this address, or TR_NONE. */
uint32_t tr_elf_symbols_owner(const struct tr_elf_symbols *symbols, uint64_t address);

/* Addresses that have one owner, or none. */
struct tr_elf_span {
    uint64_t address, nbytes;
    uint32_t owner;
};

/* One that starts at this address. */
struct tr_elf_span tr_elf_symbols_span(const struct tr_elf_symbols *symbols, uint64_t address);

static inline const struct tr_symbol *tr_elf_symbol_at(const struct tr_elf_symbols *symbols,
                                                       uint32_t index)
{
    return index < symbols->list->len ? &g_array_index(symbols->list, struct tr_symbol, index)
                                      : NULL;
}

#endif
