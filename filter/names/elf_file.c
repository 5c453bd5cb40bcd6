/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <lzma.h>
#include <nettle/sha2.h>
#include <string.h>

#include "common/memory.h"
#include "elf/layout.h"

#define MAX_MINI_DEBUG_INFO_NBYTES (1U << 30)

static char *to_hex(const uint8_t *bytes, ssize_t nbytes)
{
    GString *hex = g_string_new(NULL);
    for (ssize_t i = 0; i < nbytes; i++)
        g_string_append_printf(hex, "%02x", bytes[i]);
    return g_string_free(hex, FALSE);
}

/* A separate debug file keeps its program's headers, but its code sections are hollow. */
static bool is_hollow(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            return header.sh_type == SHT_NOBITS;
    return false;
}

static void read_segments(tf_elf_file *file)
{
    size_t nbytes = g_bytes_get_size(file->contents);
    GElf_Phdr part;
    for (int i = 0; gelf_getphdr(file->elf, i, &part); i++)
        if (part.p_type == PT_LOAD && part.p_offset <= nbytes &&
            part.p_filesz <= nbytes - part.p_offset)
            g_array_append_val(file->segments, part);
}

static bool read_headers(tf_elf_file *file, GError **error)
{
    size_t nbytes;
    char *bytes = (char *)g_bytes_get_data(file->contents, &nbytes);
    GElf_Ehdr header;
    elf_version(EV_CURRENT);
    file->elf = elf_memory(bytes, nbytes);
    if (!gelf_getehdr(file->elf, &header))
        return tf_fail(error, "%s is not an ELF file", file->path);
    const void *id = NULL;
    ssize_t id_nbytes = dwelf_elf_gnu_build_id(file->elf, &id);
    file->build_id = to_hex(id, id_nbytes);
    file->bits = header.e_machine == EM_X86_64 ? 64 : 32;
    if (!is_hollow(file->elf))
        read_segments(file);
    return true;
}

static bool map(tf_elf_file *file, GError **error)
{
    struct stat status;
    if (stat(file->path, &status) != 0)
        return tf_fail(error, "%s: %s", file->path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return tf_fail(error, "%s is not a regular file", file->path);
    file->modified_ns = tf_modified_ns(&status);
    GError *failure = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(file->path, FALSE, &failure);
    /* Callers would take the file for missing, and go on without it. */
    if (g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOMEM))
        tr_memory_exhausted();
    if (mapped)
        file->contents = g_mapped_file_get_bytes(mapped);
    else
        g_propagate_error(error, failure);
    return mapped != NULL;
}

static tf_elf_file *start_file(const char *path)
{
    tf_elf_file *file = g_new0(tf_elf_file, 1);
    file->path = g_strdup(path);
    file->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    return file;
}

tf_elf_file *tf_elf_file_open(const char *path, GError **error)
{
    g_autoptr(tf_elf_file) file = start_file(path);
    return map(file, error) && read_headers(file, error) ? g_steal_pointer(&file) : NULL;
}

/* NULL on failure. */
static GBytes *decompress_xz(const Elf_Data *packed)
{
    enum { STEP_NBYTES = 1 << 16 };
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    lzma_stream stream = { .next_in = packed->d_buf, .avail_in = packed->d_size };
    lzma_ret result = lzma_stream_decoder(&stream, MAX_MINI_DEBUG_INFO_NBYTES, 0);
    while (result == LZMA_OK && stream.total_out < MAX_MINI_DEBUG_INFO_NBYTES) {
        g_byte_array_set_size(bytes, stream.total_out + STEP_NBYTES);
        stream.next_out = bytes->data + stream.total_out;
        stream.avail_out = STEP_NBYTES;
        result = lzma_code(&stream, LZMA_FINISH);
    }
    g_byte_array_set_size(bytes, stream.total_out);
    lzma_end(&stream);
    return result == LZMA_STREAM_END ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
}

tf_elf_file *tf_elf_file_mini_debug_info(const tf_elf_file *file)
{
    GElf_Shdr header;
    const Elf_Data *packed =
        elf_getdata(tr_elf_section_named(file->elf, ".gnu_debugdata", &header), NULL);
    g_autoptr(tf_elf_file) mini = start_file(file->path);
    mini->contents = packed && packed->d_buf ? decompress_xz(packed) : NULL;
    return mini->contents && read_headers(mini, NULL) ? g_steal_pointer(&mini) : NULL;
}

void tf_elf_file_free(tf_elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    g_array_unref(file->segments);
    g_bytes_unref(file->contents);
    g_free(file->build_id);
    g_free(file->path);
    g_free(file);
}

bool tf_elf_file_has_sha256(const tf_elf_file *file, const char *hex)
{
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, g_bytes_get_size(file->contents),
                  g_bytes_get_data(file->contents, NULL));
    sha256_digest(&context, sizeof digest, digest);
    g_autofree char *own = to_hex(digest, sizeof digest);
    return g_str_equal(own, hex);
}

const uint8_t *tf_elf_file_bytes(const tf_elf_file *file, uint64_t address, size_t *nbytes)
{
    for (guint i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *part = &g_array_index(file->segments, GElf_Phdr, i);
        uint64_t offset = address - part->p_vaddr;
        if (offset < part->p_filesz) {
            *nbytes = part->p_filesz - offset;
            return (const uint8_t *)g_bytes_get_data(file->contents, NULL) + part->p_offset +
                   offset;
        }
    }
    return NULL;
}

bool tf_elf_file_holds(const tf_elf_file *file, const struct tr_insn *insn, uint64_t address)
{
    size_t nbytes = 0;
    const uint8_t *bytes = tf_elf_file_bytes(file, address, &nbytes);
    return bytes && nbytes >= insn->nbytes && memcmp(bytes, insn->bytes, insn->nbytes) == 0;
}

GArray *tf_elf_file_functions(const tf_elf_file *file)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct tr_symbol));
    GElf_Shdr header;
    Elf_Scn *table = tr_elf_section_of_type(file->elf, SHT_SYMTAB, &header);
    if (!table && !(table = tr_elf_section_of_type(file->elf, SHT_DYNSYM, &header)))
        return functions;
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym raw;
    for (int i = 0; data && gelf_getsym(data, i, &raw); i++) {
        struct tr_symbol symbol = { .owner = TR_NONE,
                                    .address = raw.st_value,
                                    .nbytes = raw.st_size,
                                    .name = elf_strptr(file->elf, header.sh_link, raw.st_name) };
        if (GELF_ST_TYPE(raw.st_info) == STT_FUNC && raw.st_shndx != SHN_UNDEF && symbol.nbytes &&
            symbol.name)
            g_array_append_val(functions, symbol);
    }
    return functions;
}
