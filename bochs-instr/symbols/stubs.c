/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names PLT entries: each jumps through a GOT slot, and a relocation says what fills that slot. */
#include "symbols.h"

#include <string.h>

struct stub_reader {
    Elf *elf;
    GArray *symbols;
    GStringChunk *names;
    GHashTable *targets; /* GOT slot's address -> name */
    uint64_t got_address;
};

static const char *resolver_name(const GArray *symbols, uint64_t address)
{
    for (unsigned i = 0; i < symbols->len; i++) {
        const struct tb_raw_symbol *symbol = &g_array_index(symbols, struct tb_raw_symbol, i);
        if (symbol->address == address && symbol->type == STT_GNU_IFUNC)
            return symbol->name;
    }
    return NULL;
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
    return true;
}

/* The 32-bit and 64-bit types for slots have the same numbers. */
static void read_relocations(struct stub_reader *s, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Scn *table = elf_getscn(s->elf, header->sh_link);
    Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    GElf_Shdr table_header;
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; data && get_relocation(data, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        const char *name = NULL;
        if (type == R_X86_64_IRELATIVE)
            name = resolver_name(s->symbols, relocation.r_addend);
        else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && symbols &&
                 gelf_getshdr(table, &table_header) &&
                 gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            name = elf_strptr(s->elf, table_header.sh_link, symbol.st_name);
        if (name)
            g_hash_table_insert(s->targets, GSIZE_TO_POINTER(relocation.r_offset), (char *)name);
    }
}

/* The jump may follow an endbr, a bnd prefix, or both. */
static const char *entry_target(const struct stub_reader *s, const uint8_t *code, size_t nbytes,
                                uint64_t address)
{
    enum { JUMP = 0xff, ABSOLUTE_OR_RIP = 0x25, FROM_EBX = 0xa3, JUMP_NBYTES = 6 };
    size_t at = code[0] == 0xf3 ? 4 : 0;
    at += code[at] == 0xf2;
    if (at + JUMP_NBYTES > nbytes || code[at] != JUMP)
        return NULL;
    int32_t displacement;
    memcpy(&displacement, code + at + 2, sizeof displacement);
    uint64_t got_slot;
    if (code[at + 1] == FROM_EBX)
        got_slot = s->got_address + displacement;
    else if (code[at + 1] != ABSOLUTE_OR_RIP)
        return NULL;
    else if (gelf_getclass(s->elf) == ELFCLASS64)
        got_slot = address + at + JUMP_NBYTES + displacement;
    else
        got_slot = (uint32_t)displacement;
    return g_hash_table_lookup(s->targets, GSIZE_TO_POINTER(got_slot));
}

/* Entries are 8 or 16 bytes long, and the section's header does not always say which. What
 * precedes the first that can be named is the lazy binder's, and takes the section's name. */
static void read_entries(struct stub_reader *s, Elf_Scn *section, const GElf_Shdr *header,
                         const char *section_name)
{
    const Elf_Data *data = elf_getdata(section, NULL);
    for (size_t at = 0; data && data->d_buf && at + 8 <= data->d_size; at += 8) {
        struct tb_raw_symbol stub = { .address = header->sh_addr + at,
                                      .section_end = header->sh_addr + data->d_size,
                                      .kind = TR_SYMBOL_STUB };
        const char *target =
            entry_target(s, (const uint8_t *)data->d_buf + at, data->d_size - at, stub.address);
        if (!target && at)
            continue;
        g_autofree char *name = target ? g_strdup_printf("%.4000s@plt", target) : NULL;
        stub.name = g_string_chunk_insert(s->names, name ? name : section_name);
        g_array_append_val(s->symbols, stub);
    }
}

static const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    const char *name = gelf_getshdr(section, header) && elf_getshdrstrndx(elf, &names) == 0
                           ? elf_strptr(elf, names, header->sh_name)
                           : NULL;
    return name ? name : "";
}

void tb_stubs_read(GArray *symbols, GStringChunk *names, Elf *elf)
{
    static const char *const plt_names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt", NULL };
    g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
    struct stub_reader s = { elf, symbols, names, targets, 0 };
    GElf_Shdr header = { 0 };
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = section_name(elf, section, &header);
        if (g_str_equal(name, ".got.plt") || (g_str_equal(name, ".got") && !s.got_address))
            s.got_address = header.sh_addr;
        if (*name && (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
            read_relocations(&s, section, &header);
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = section_name(elf, section, &header);
        if (g_strv_contains(plt_names, name))
            read_entries(&s, section, &header, name);
    }
}
