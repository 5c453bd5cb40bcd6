/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "layout.h"

#include <string.h>

Elf_Scn *tr_elf_section_of_type(Elf *elf, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

Elf_Scn *tr_elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *own =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (own && strcmp(own, name) == 0)
            return section;
    }
    return NULL;
}

const uint8_t *tr_elf_bytes(Elf *elf, uint64_t address, uint64_t nbytes)
{
    GElf_Phdr part;
    for (int i = 0; gelf_getphdr(elf, i, &part); i++) {
        uint64_t offset = address - part.p_vaddr;
        if (part.p_type != PT_LOAD || offset >= part.p_filesz || nbytes > part.p_filesz - offset)
            continue;
        const Elf_Data *data =
            elf_getdata_rawchunk(elf, (int64_t)(part.p_offset + offset), nbytes, ELF_T_BYTE);
        return data ? data->d_buf : NULL;
    }
    return NULL;
}

/* An FDE opens with its length, its CIE, and then its function's relative address and size. */
static uint64_t nbytes_in_fde(Elf *elf, uint64_t fde, uint64_t address)
{
    enum { START = 8, SIZE = 12, END = 16 };
    const uint8_t *bytes = tr_elf_bytes(elf, fde, END);
    bool agrees = bytes && fde + START + tr_elf_offset_at(bytes + START) == address;
    return agrees ? (uint32_t)tr_elf_offset_at(bytes + SIZE) : 0;
}

/* .eh_frame_hdr has a sorted table of pairs: a function, and its FDE. */
uint64_t tr_elf_unwound_nbytes(Elf *elf, uint64_t address)
{
    static const uint8_t usual_encodings[] = { 1, 0x1b, 0x03, 0x3b };
    enum { TABLE = 12, PAIR_NBYTES = 8 };
    GElf_Shdr header = { 0 };
    const Elf_Data *data = elf_getdata(tr_elf_section_named(elf, ".eh_frame_hdr", &header), NULL);
    if (!data || !data->d_buf || data->d_size < TABLE ||
        memcmp(data->d_buf, usual_encodings, sizeof usual_encodings) != 0)
        return 0;
    for (size_t low = 0, high = (data->d_size - TABLE) / PAIR_NBYTES; low < high;) {
        size_t middle = low + (high - low) / 2;
        const uint8_t *pair = (const uint8_t *)data->d_buf + TABLE + middle * PAIR_NBYTES;
        uint64_t start = header.sh_addr + tr_elf_offset_at(pair);
        if (start == address)
            return nbytes_in_fde(elf, header.sh_addr + tr_elf_offset_at(pair + 4), address);
        if (start < address)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}
