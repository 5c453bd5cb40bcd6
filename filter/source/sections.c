/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sections.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#define COMPRESSED_BY_ZSTD 2 /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */
/* No zstd block is smaller than 4 bytes or gives more than 128 KiB. */
#define ZSTD_MAX_RATIO 32768

static const char *name_of(Elf *elf, Elf_Scn *section)
{
    size_t names;
    GElf_Shdr header;
    const char *name = elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(section, &header)
                           ? elf_strptr(elf, names, header.sh_name)
                           : NULL;
    return name ? name : "";
}

void tf_section_replace(Elf_Scn *section, struct tf_bytes bytes)
{
    /* Which of the two libdw asks for depends on its version. */
    Elf_Data *views[] = { elf_getdata(section, NULL), elf_rawdata(section, NULL) };
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        if (!views[i])
            continue;
        views[i]->d_buf = (void *)bytes.start;
        views[i]->d_size = bytes.nbytes;
        views[i]->d_type = ELF_T_BYTE;
    }
}

static bool expand_zstd(struct tf_sections *sections, Elf_Scn *section, GElf_Shdr *header)
{
    GElf_Chdr compression;
    const Elf_Data *data = elf_rawdata(section, NULL);
    size_t skipped = gelf_fsize(sections->elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (!data || data->d_size < skipped || !gelf_getchdr(section, &compression) ||
        compression.ch_type != COMPRESSED_BY_ZSTD ||
        compression.ch_size / ZSTD_MAX_RATIO > data->d_size)
        return false;
    uint8_t *bytes = g_malloc(compression.ch_size);
    g_ptr_array_add(sections->buffers, bytes);
    if (ZSTD_decompress(bytes, compression.ch_size, (const char *)data->d_buf + skipped,
                        data->d_size - skipped) != compression.ch_size)
        return false;
    tf_section_replace(section, (struct tf_bytes){ bytes, compression.ch_size });
    header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section, header);
}

struct tf_sections *tf_sections_open(const char *path)
{
    struct tf_sections *sections = g_new0(struct tf_sections, 1);
    sections->buffers = g_ptr_array_new_with_free_func(g_free);
    sections->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    sections->elf = elf_begin(sections->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(sections->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED &&
            elf_compress(section, 0, 0) < 0 && !expand_zstd(sections, section, &header))
            sections->damaged = name_of(sections->elf, section);
    return sections;
}

void tf_sections_close_descriptor(struct tf_sections *sections)
{
    elf_cntl(sections->elf, ELF_C_FDDONE);
    if (sections->fd >= 0)
        close(sections->fd);
    sections->fd = -1;
}

void tf_sections_free(struct tf_sections *sections)
{
    if (!sections)
        return;
    tf_sections_close_descriptor(sections);
    elf_end(sections->elf);
    g_ptr_array_unref(sections->buffers);
    g_free(sections);
}

struct tf_bytes tf_sections_find(const struct tf_sections *sections, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(sections->elf, section));) {
        const Elf_Data *data =
            g_str_equal(name_of(sections->elf, section), name) ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf)
            return (struct tf_bytes){ data->d_buf, data->d_size };
    }
    return (struct tf_bytes){ 0 };
}
