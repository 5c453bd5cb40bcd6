/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A relocation says what fills each slot of the GOT. */
#include "got.h"

#include <inttypes.h>

#include "layout.h"
#include "raw_symbols.h"

enum { CALL = 0xe8, LOAD = 0x8b, INDIRECT = 0xff, WITH_IMMEDIATE = 0x81 };

uint64_t tr_got_slot_read_by(const struct tr_insn *insn, uint64_t address, uint64_t got_address)
{
    enum { PLAIN_NBYTES = 6, RBP = 5, RSP = 4 }; /* opcode, ModRM and displacement */
    if (insn->nbytes < PLAIN_NBYTES || insn->nbytes > PLAIN_NBYTES + 1)
        return 0;
    const uint8_t *opcode = insn->bytes + insn->nbytes - PLAIN_NBYTES;
    bool transfers = insn->kind == TR_INSN_CALL_INDIRECT || insn->kind == TR_INSN_JUMP_INDIRECT;
    bool has_wide_prefix = insn->bits == 64 && (insn->bytes[0] & 0xf8) == 0x48;
    bool has_bnd_prefix = transfers && insn->bytes[0] == 0xf2;
    if (*opcode != (transfers ? INDIRECT : LOAD) ||
        (opcode > insn->bytes && !has_wide_prefix && !has_bnd_prefix))
        return 0;
    unsigned mode = opcode[1] >> 6, base = opcode[1] & 7;
    uint64_t displacement = tr_elf_offset_at(opcode + 2);
    if (mode == 0 && base == RBP)
        return insn->bits == 64 ? address + insn->nbytes + displacement : (uint32_t)displacement;
    return insn->bits == 32 && mode == 2 && base != RSP ? (uint32_t)(got_address + displacement)
                                                        : 0;
}

/* An assembler gives a slot's offset 32 bits even when it is small, as it does no other offset. */
bool tr_got_operand_is_doubtful(const struct tr_insn *insn)
{
    enum { EBP = 5 };
    const uint8_t *modrm = insn->bytes + insn->nbytes - 5;
    int64_t offset = (int64_t)tr_elf_offset_at(modrm + 1);
    return *modrm >> 6 == 2 && (offset > INT8_MAX || (offset < INT8_MIN && (*modrm & 7) == EBP));
}

/* Whether some code takes `address` for the GOT's: it calls for its own, and adds to that. */
static bool is_computed(Elf *elf, const char *section_name, uint64_t address)
{
    enum { CALL_NBYTES = 5, BOTH_NBYTES = 11 };
    GElf_Shdr header;
    const Elf_Data *data = elf_getdata(tr_elf_section_named(elf, section_name, &header), NULL);
    for (size_t at = 0; data && data->d_buf && at + BOTH_NBYTES <= data->d_size; at++) {
        const uint8_t *call = (const uint8_t *)data->d_buf + at, *add = call + CALL_NBYTES;
        if (*call == CALL && add[0] == WITH_IMMEDIATE && (add[1] & 0xf8) == 0xc0 &&
            header.sh_addr + at + CALL_NBYTES + tr_elf_offset_at(add + 2) == address)
            return true;
    }
    return false;
}

/* Most linkers count from .got.plt if there is one, but mold from .got. */
static uint64_t find_got(Elf *elf)
{
    GElf_Shdr header;
    uint64_t got = tr_elf_section_named(elf, ".got", &header) ? header.sh_addr : 0;
    if (!tr_elf_section_named(elf, ".got.plt", &header) || is_computed(elf, ".init", got) ||
        is_computed(elf, ".text", got))
        return got;
    return header.sh_addr;
}

static bool get_relocation(Elf *elf, Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    /* The slot itself holds the addend. */
    const uint8_t *slot =
        GELF_R_TYPE(plain.r_info) == R_386_IRELATIVE ? tr_elf_bytes(elf, plain.r_offset, 4) : NULL;
    *relocation =
        (GElf_Rela){ plain.r_offset, plain.r_info, slot ? (uint32_t)tr_elf_offset_at(slot) : 0 };
    return true;
}

/* An IFUNC that has no name is shown as objdump shows it. */
static char *ifunc_name(const GArray *raw, uint64_t resolver)
{
    const struct tr_raw_symbol *symbol;
    for (uint32_t i = tr_raw_symbols_search(raw, resolver);
         (symbol = tr_raw_symbol_at(raw, i)) && symbol->address == resolver; i++)
        if (symbol->type == STT_GNU_IFUNC)
            return g_strdup(symbol->name);
    return g_strdup_printf("*ABS*+0x%" PRIx64, resolver);
}

static char *imported_name(Elf *elf, const GElf_Shdr *relocations, uint64_t index)
{
    Elf_Scn *table = elf_getscn(elf, relocations->sh_link);
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!data || !gelf_getshdr(table, &header) || !gelf_getsym(data, (int)index, &symbol) ||
        GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
        return NULL;
    return g_strdup(elf_strptr(elf, header.sh_link, symbol.st_name));
}

/* But for IRELATIVE, the 32-bit and 64-bit types have the same numbers. */
static void read_relocations(struct tr_elf_symbols *symbols, const GArray *raw, Elf *elf,
                             Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *data = elf_getdata(section, NULL);
    uint64_t irelative = header->sh_type == SHT_REL ? R_386_IRELATIVE : R_X86_64_IRELATIVE;
    GElf_Rela relocation;
    for (int i = 0; data && get_relocation(elf, data, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        g_autofree char *name = NULL;
        if (type == irelative)
            name = ifunc_name(raw, relocation.r_addend);
        else if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)
            name = imported_name(elf, header, GELF_R_SYM(relocation.r_info));
        g_autofree char *stub = name ? g_strdup_printf("%.4000s@plt", name) : NULL;
        if (stub)
            g_hash_table_insert(symbols->slots, GSIZE_TO_POINTER(relocation.r_offset),
                                g_string_chunk_insert(symbols->names, stub));
    }
}

void tr_elf_read_slots(struct tr_elf_symbols *symbols, const GArray *raw, Elf *code)
{
    GElf_Shdr header;
    if (gelf_getclass(code) == ELFCLASS32)
        symbols->got_address = find_got(code);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(code, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
            read_relocations(symbols, raw, code, section, &header);
}
