/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "symbols.h"

#include <string.h>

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

static Elf_Scn *find_section(Elf *elf, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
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

static void read_table(struct tb_binary *binary, Elf *elf, GArray *found)
{
    GElf_Shdr header;
    Elf_Scn *table = find_section(elf, SHT_SYMTAB, &header);
    if (!table && !(table = find_section(elf, SHT_DYNSYM, &header)))
        return;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        struct tb_raw_symbol raw = { .address = symbol.st_value,
                                     .nbytes = symbol.st_size,
                                     .binding = GELF_ST_BIND(symbol.st_info),
                                     .type = GELF_ST_TYPE(symbol.st_info) };
        bool is_function = raw.type == STT_FUNC || raw.type == STT_GNU_IFUNC;
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (!name || !*name || !(is_function || raw.type == STT_NOTYPE) ||
            !lies_in_code(elf, &symbol, &raw.section_end))
            continue;
        binary->has_dot_labels |= is_dot_label(name);
        if (is_debug_label(name))
            continue;
        raw.kind = is_function ? TR_SYMBOL_FUNCTION : TR_SYMBOL_LABEL;
        raw.name = g_string_chunk_insert_len(binary->names, name, strnlen(name, MAX_NAME_NBYTES));
        g_array_append_val(found, raw);
    }
}

/* Of several names for one address, the lowest rank is the one that people know it by. */
static size_t rank(const struct tb_raw_symbol *symbol)
{
    return (size_t)is_dot_label(symbol->name) << 19 | (size_t)(symbol->nbytes == 0) << 18 |
           (size_t)(symbol->kind == TR_SYMBOL_LABEL) << 17 |
           (size_t)(symbol->kind == TR_SYMBOL_LABEL && symbol->binding == STB_LOCAL) << 16 |
           MIN(strspn(symbol->name, "_"), 3) << 14 | (size_t)(symbol->binding == STB_LOCAL) << 13 |
           strlen(symbol->name);
}

static int compare(const void *left, const void *right)
{
    const struct tb_raw_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return rank(a) != rank(b) ? (rank(a) < rank(b) ? -1 : 1) : strcmp(a->name, b->name);
}

/* An owner with a size owns that much. One without owns all up to the next name but a .L label. */
static void assign_owners(const GArray *found, GArray *symbols)
{
    uint32_t owner = TR_NONE;
    bool owner_has_size = false;
    for (uint32_t i = 0; i < found->len; i++) {
        const struct tb_raw_symbol *raw = &g_array_index(found, struct tb_raw_symbol, i);
        struct tr_symbol symbol = { TR_NONE, owner, raw->address, 0, raw->kind, raw->name, 0 };
        struct tr_symbol *last = i ? &g_array_index(symbols, struct tr_symbol, owner) : NULL;
        bool inside = last && raw->address - last->address < last->nbytes;
        if (!inside ||
            !(owner_has_size || raw->address == last->address || is_dot_label(raw->name))) {
            if (inside)
                last->nbytes = raw->address - last->address;
            owner = i;
            owner_has_size = raw->nbytes;
            symbol.owner = TR_NONE;
            symbol.nbytes =
                MIN(raw->nbytes ? raw->nbytes : UINT64_MAX, raw->section_end - raw->address);
        }
        g_array_append_val(symbols, symbol);
    }
}

void tb_symbols_read(struct tb_binary *binary, Elf *elf)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct tb_raw_symbol));
    read_table(binary, elf, found);
    g_array_sort(found, compare);
    tb_stubs_read(found, binary->names, elf);
    g_array_sort(found, compare);
    assign_owners(found, binary->symbols);
}
