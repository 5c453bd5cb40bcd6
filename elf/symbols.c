/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "symbols.h"

#include <string.h>

#include "common/search.h"
#include "layout.h"
#include "raw_symbols.h"

#define MAX_NAME_NBYTES 4096

static bool is_dot_label(const char *name)
{
    return name[0] == '.' && name[1] == 'L';
}

/* GCC and Clang label addresses for DWARF and unwinding with these stems and a number. Clang's
 * block labels (.LBB0_1) differ from GCC's scope marks (.LBB12) by their underscore. */
static bool is_debug_label(const char *name)
{
    static const char *const stems[] = {
        "FB",        "FE",         "FSB",     "VL",        "BB",    "BE",         "BI",
        "CFI",       "VU",         "M",       "text",      "etext", "EHB",        "EHE",
        "HOTB",      "HOTE",       "COLDB",   "COLDE",     "tmp",   "func_begin", "func_end",
        "text_cold", "etext_cold", "sec_end", "exception",
    };
    if (!is_dot_label(name))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        if (!g_str_has_prefix(name + 2, stems[i]))
            continue;
        const char *number = name + 2 + strlen(stems[i]);
        if (*number && !number[strspn(number, "0123456789")])
            return true;
    }
    /* The assembler's names for "1:" and for its own marks hold control characters. */
    return strpbrk(name, "\1\2");
}

static bool lies_in_code(Elf *elf, const GElf_Sym *symbol, uint64_t *section_end)
{
    GElf_Shdr section;
    if (symbol->st_shndx >= SHN_LORESERVE ||
        !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section))
        return false;
    *section_end = section.sh_addr + section.sh_size;
    return (section.sh_flags & SHF_EXECINSTR) && symbol->st_value >= section.sh_addr &&
           symbol->st_value < *section_end;
}

static void read_table(struct tr_elf_symbols *symbols, Elf *elf, GArray *found)
{
    GElf_Shdr header;
    Elf_Scn *table = tr_elf_section_of_type(elf, SHT_SYMTAB, &header);
    if (!table && !(table = tr_elf_section_of_type(elf, SHT_DYNSYM, &header)))
        return;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        struct tr_raw_symbol raw = { .address = symbol.st_value,
                                     .nbytes = symbol.st_size,
                                     .binding = GELF_ST_BIND(symbol.st_info),
                                     .type = GELF_ST_TYPE(symbol.st_info) };
        bool is_function = raw.type == STT_FUNC || raw.type == STT_GNU_IFUNC;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!name || !*name || !(is_function || raw.type == STT_NOTYPE) ||
            !lies_in_code(elf, &symbol, &raw.section_end))
            continue;
        symbols->has_dot_labels |= is_dot_label(name);
        if (is_debug_label(name))
            continue;
        raw.kind = is_function ? TR_SYMBOL_FUNCTION : TR_SYMBOL_LABEL;
        /* An IFUNC's name is passed on, without the version that only .symtab would give it. */
        size_t length = raw.type == STT_GNU_IFUNC ? strcspn(name, "@") : strlen(name);
        raw.name =
            g_string_chunk_insert_len(symbols->names, name, (gssize)MIN(length, MAX_NAME_NBYTES));
        g_array_append_val(found, raw);
    }
}

static bool repeats_name(const GArray *symbols, const struct tr_raw_symbol *raw)
{
    enum { MAX_COMPARED = 64 }; /* folding of identical code can give an address thousands */
    for (uint32_t i = symbols->len; i > 0 && symbols->len - i < MAX_COMPARED; i--) {
        const struct tr_symbol *other = &g_array_index(symbols, struct tr_symbol, i - 1);
        if (other->address != raw->address)
            return false;
        if (g_str_equal(other->name, raw->name))
            return true;
    }
    return false;
}

/* An owner with a size owns that much. One without owns all up to the next name but a .L label. */
static void assign_owners(const GArray *found, GArray *symbols)
{
    uint32_t owner = TR_NONE;
    bool owner_has_size = false;
    for (uint32_t i = 0; i < found->len; i++) {
        const struct tr_raw_symbol *raw = &g_array_index(found, struct tr_raw_symbol, i);
        if (repeats_name(symbols, raw))
            continue;
        struct tr_symbol symbol = { TR_NONE, owner, raw->address, 0, raw->kind, raw->name, 0 };
        struct tr_symbol *last = i ? &g_array_index(symbols, struct tr_symbol, owner) : NULL;
        bool inside = last && raw->address - last->address < last->nbytes;
        if (!inside ||
            !(owner_has_size || raw->address == last->address || is_dot_label(raw->name))) {
            if (inside)
                last->nbytes = raw->address - last->address;
            owner = symbols->len;
            owner_has_size = raw->nbytes;
            symbol.owner = TR_NONE;
            symbol.nbytes =
                MIN(raw->nbytes ? raw->nbytes : UINT64_MAX, raw->section_end - raw->address);
        }
        g_array_append_val(symbols, symbol);
    }
}

void tr_raw_symbols_finish(GArray *raw, struct tr_elf_symbols *symbols)
{
    tr_raw_symbols_sort(raw);
    assign_owners(raw, symbols->list);
}

void tr_elf_symbols_read(struct tr_elf_symbols *symbols, Elf *code, Elf *debug)
{
    *symbols = (struct tr_elf_symbols){ .list = g_array_new(FALSE, FALSE, sizeof(struct tr_symbol)),
                                        .slots = g_hash_table_new(NULL, NULL),
                                        .names = g_string_chunk_new(1 << 16) };
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct tr_raw_symbol));
    read_table(symbols, code, found);
    if (debug != code)
        read_table(symbols, debug, found);
    tr_raw_symbols_sort(found);
    tr_elf_read_slots(symbols, found, code);
    tr_elf_add_ifuncs(symbols, found, code);
    tr_elf_add_stubs(symbols, found, code);
    tr_raw_symbols_finish(found, symbols);
}

void tr_elf_symbols_clear(struct tr_elf_symbols *symbols)
{
    g_array_unref(symbols->list);
    g_hash_table_unref(symbols->slots);
    g_string_chunk_free(symbols->names);
}

struct tr_elf_span tr_elf_symbols_span(const struct tr_elf_symbols *symbols, uint64_t address)
{
    const struct tr_symbol *all = (const struct tr_symbol *)symbols->list->data;
    uint32_t low = TR_PARTITION_POINT(symbols->list->len, all[middle].address <= address);
    struct tr_elf_span span = { address,
                                low < symbols->list->len ? all[low].address - address
                                                         : UINT64_MAX - address,
                                TR_NONE };
    if (low == 0)
        return span;
    uint32_t owner = all[low - 1].owner == TR_NONE ? low - 1 : all[low - 1].owner;
    uint64_t offset = address - all[owner].address;
    return offset < all[owner].nbytes
               ? (struct tr_elf_span){ address, MIN(all[owner].nbytes - offset, span.nbytes),
                                       owner }
               : span;
}

uint32_t tr_elf_symbols_owner(const struct tr_elf_symbols *symbols, uint64_t address)
{
    return tr_elf_symbols_span(symbols, address).owner;
}
