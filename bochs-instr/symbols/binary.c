/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "binary.h"

#include <gelf.h>
#include <string.h>

#define PAGE_MASK 0xfffULL

static void read_build_id(struct tb_binary *binary, Elf *elf, const GElf_Phdr *header)
{
    Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)header->p_offset, header->p_filesz,
                                           header->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t at = 0, name_at, value_at;
    while (notes && (at = gelf_getnote(notes, at, &note, &name_at, &value_at))) {
        const uint8_t *bytes = notes->d_buf;
        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
            memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0)
            continue;
        GString *hex = g_string_new(NULL);
        for (size_t i = 0; i < MIN(note.n_descsz, 64); i++)
            g_string_append_printf(hex, "%02x", bytes[value_at + i]);
        g_free(binary->build_id);
        binary->build_id = g_string_free(hex, FALSE);
    }
}

static void read_program_headers(struct tb_binary *binary, Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        struct tb_segment segment = {
            header.p_vaddr,  header.p_memsz,        header.p_offset,
            header.p_filesz, header.p_flags & PF_X, header.p_flags & PF_W
        };
        if (header.p_type == PT_LOAD)
            g_array_append_val(binary->segments, segment);
        else if (header.p_type == PT_NOTE)
            read_build_id(binary, elf, &header);
    }
}

struct tb_binary *tb_binary_read(int fd, const char *path, const char *sha256)
{
    struct tb_binary *binary = g_new(struct tb_binary, 1);
    *binary = (struct tb_binary){
        .path = g_strdup(path),
        .sha256 = g_strdup(sha256),
        .build_id = g_strdup(""),
        .segments = g_array_new(FALSE, FALSE, sizeof(struct tb_segment)),
    };
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header)) {
        binary->entry = header.e_entry;
        binary->bits = header.e_machine == EM_X86_64 ? 64 : 32;
        binary->is_position_independent = header.e_type == ET_DYN;
        read_program_headers(binary, elf);
    }
    tr_elf_symbols_read(&binary->symbols, elf, NULL);
    elf_end(elf);
    return binary;
}

uint64_t tb_binary_bias(const struct tb_binary *binary, uint64_t vaddr, uint64_t nbytes,
                        uint64_t offset)
{
    /* Two segments may share a page of the file; code is more likely to be the executable one. */
    const struct tb_segment *best = NULL;
    for (unsigned i = 0; i < binary->segments->len; i++) {
        const struct tb_segment *segment = &g_array_index(binary->segments, struct tb_segment, i);
        bool overlaps = (segment->offset & ~PAGE_MASK) < offset + nbytes &&
                        offset < segment->offset + segment->file_nbytes;
        if (overlaps && (!best || segment->executable > best->executable))
            best = segment;
    }
    return vaddr - offset - (best ? best->address - best->offset : 0);
}
