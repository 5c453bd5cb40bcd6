/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An IFUNC's symbol is at its resolver, which returns the routine that suits the CPU. The routines
 * are the functions whose addresses the resolver takes. All get the IFUNC's name, and a trace
 * keeps only the one that ran.
 */
#include <string.h>

#include "layout.h"
#include "raw_symbols.h"

#define MAX_RESOLVER_NBYTES 4096

struct ifunc_reader {
    Elf *code;
    uint64_t got_address;
    const GArray *raw;
    GArray *aliases; /* struct tr_raw_symbol */
};

/* The address that a LEA or a move of a constant would take, if these 4 bytes ended it; else 0. */
static uint64_t address_taken(const struct ifunc_reader *reader, const uint8_t *word,
                              uint64_t word_address)
{
    enum { LEA = 0x8d, MOVE_TO_REGISTER = 0xb8, MOVE = 0xc7, RBP = 5 };
    uint64_t value = tr_elf_offset_at(word);
    unsigned mode = word[-1] >> 6, base = word[-1] & 7;
    bool is_64 = gelf_getclass(reader->code) == ELFCLASS64;
    if (word[-2] == LEA && mode == 0 && base == RBP)
        return is_64 ? word_address + 4 + value : (uint32_t)value;
    if (word[-2] == LEA && mode == 2 && !is_64)
        return (uint32_t)(reader->got_address + value);
    bool moves = (word[-1] & 0xf8) == MOVE_TO_REGISTER || (word[-2] == MOVE && mode == 3);
    GElf_Ehdr header;
    return moves && gelf_getehdr(reader->code, &header) && header.e_type == ET_EXEC
               ? (uint32_t)value
               : 0;
}

/* The function's name is better known than a routine's such as __strlen_evex. Any other stays. */
static void add_alias(struct ifunc_reader *reader, const struct tr_raw_symbol *ifunc,
                      uint64_t address)
{
    struct tr_raw_symbol alias = *ifunc;
    const struct tr_raw_symbol *routine =
        tr_raw_symbol_at(reader->raw, tr_raw_symbols_search(reader->raw, address));
    alias.address = address;
    if (routine && routine->address == address) {
        alias.nbytes = routine->type == STT_FUNC ? routine->nbytes : 0;
        alias.is_alias_only = !g_str_has_prefix(routine->name, "__");
    } else {
        alias.nbytes = tr_elf_unwound_nbytes(reader->code, address);
    }
    alias.section_end = address + alias.nbytes;
    if (alias.section_end > address)
        g_array_append_val(reader->aliases, alias);
}

/* Bytes that only look like such an instruction are harmless, since they lead to no function. */
static void add_routines(struct ifunc_reader *reader, const struct tr_raw_symbol *ifunc)
{
    uint64_t nbytes = MIN(ifunc->nbytes, MAX_RESOLVER_NBYTES);
    const uint8_t *bytes = tr_elf_bytes(reader->code, ifunc->address, nbytes);
    uint8_t padded[1 + MAX_RESOLVER_NBYTES] = { 0 }; /* so that each word has two bytes before it */
    if (!bytes)
        return;
    memcpy(padded + 1, bytes, nbytes);
    for (uint64_t at = 1; at + 4 <= nbytes; at++) {
        uint64_t address = address_taken(reader, padded + 1 + at, ifunc->address + at);
        if (address)
            add_alias(reader, ifunc, address);
    }
}

void tr_elf_add_ifuncs(struct tr_elf_symbols *symbols, GArray *raw, Elf *code)
{
    g_autoptr(GArray) aliases = g_array_new(FALSE, FALSE, sizeof(struct tr_raw_symbol));
    struct ifunc_reader reader = { code, symbols->got_address, raw, aliases };
    for (uint32_t i = 0; i < raw->len; i++) {
        struct tr_raw_symbol *symbol = &g_array_index(raw, struct tr_raw_symbol, i);
        if (symbol->type != STT_GNU_IFUNC)
            continue;
        add_routines(&reader, symbol);
        g_autofree char *name = g_strconcat(symbol->name, TR_RESOLVER_SUFFIX, NULL);
        symbol->name = g_string_chunk_insert(symbols->names, name);
    }
    g_array_append_vals(raw, aliases->data, aliases->len);
}
