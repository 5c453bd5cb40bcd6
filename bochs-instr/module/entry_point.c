/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "entry_point.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "bochs-instr/machine/guest_memory.h"

static const struct tb_segment *segment_at(const struct tb_program *program, unsigned index)
{
    const GArray *segments = program->binary->segments;
    return index < segments->len ? &g_array_index(segments, struct tb_segment, index) : NULL;
}

static const uint8_t *file_bytes(const struct tb_program *program, uint64_t offset)
{
    return (const uint8_t *)g_mapped_file_get_contents(program->file) + offset;
}

static bool find_entry_code(struct tb_program *program)
{
    size_t file_nbytes = g_mapped_file_get_length(program->file);
    const struct tb_segment *segment;
    for (unsigned i = 0; (segment = segment_at(program, i)); i++) {
        if (segment->offset > file_nbytes || segment->file_nbytes > file_nbytes - segment->offset)
            return false;
        uint64_t into = program->binary->entry - segment->address;
        if (segment->executable && into < segment->file_nbytes) {
            program->entry_code = file_bytes(program, segment->offset + into);
            program->entry_code_nbytes = segment->file_nbytes - into;
        }
    }
    return program->entry_code;
}

char *tb_program_open(struct tb_program *program, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    program->file = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, FALSE, NULL);
    if (!program->file)
        return g_strdup_printf("elf=%s: %s", path, g_strerror(errno));
    g_autofree char *sha256 = g_compute_checksum_for_data(G_CHECKSUM_SHA256, file_bytes(program, 0),
                                                          g_mapped_file_get_length(program->file));
    program->binary = tb_binary_read(fd, path, sha256);
    close(fd);
    return find_entry_code(program) ? NULL : g_strdup_printf("elf=%s: not an ELF program", path);
}

static bool may_be_entry(const struct tb_program *program, uint64_t vaddr)
{
    uint64_t bias = vaddr - program->binary->entry;
    return (program->binary->is_position_independent ? bias % TB_PAGE_NBYTES : bias) == 0;
}

bool tb_program_may_start_with(const struct tb_program *program,
                               const struct tb_superblock *superblock)
{
    const struct tb_superblock_insn *first = &superblock->insns[0];
    return may_be_entry(program, superblock->vaddr) &&
           first->nbytes <= program->entry_code_nbytes &&
           memcmp(first->bytes, program->entry_code, first->nbytes) == 0;
}

/* Pages that the guest has not loaded yet say nothing either way. */
static bool loaded_pages_match(const struct tb_program *program, const struct tb_segment *segment,
                               uint64_t bias)
{
    uint8_t page[TB_PAGE_NBYTES];
    for (uint64_t done = 0, part; done < segment->file_nbytes; done += part) {
        uint64_t vaddr = segment->address + bias + done;
        part = MIN(segment->file_nbytes - done, TB_PAGE_NBYTES - vaddr % TB_PAGE_NBYTES);
        if (tb_guest_read(vaddr, page, part) &&
            memcmp(page, file_bytes(program, segment->offset + done), part) != 0)
            return false;
    }
    return true;
}

/* Programs built alike share their entry code, so all that is loaded and constant is compared. */
bool tb_program_starts_at(const struct tb_program *program, uint64_t vaddr)
{
    if (!may_be_entry(program, vaddr))
        return false;
    const struct tb_segment *segment;
    for (unsigned i = 0; (segment = segment_at(program, i)); i++)
        if ((segment->executable || !segment->writable) &&
            !loaded_pages_match(program, segment, vaddr - program->binary->entry))
            return false;
    return true;
}

/* A kernel's loader need not place the rest of the file, nor place it where it will run. */
bool tb_program_has_entry_code_at(const struct tb_program *program, uint64_t vaddr)
{
    uint8_t code[64];
    size_t nbytes = MIN(sizeof code, program->entry_code_nbytes);
    return may_be_entry(program, vaddr) && tb_guest_read(vaddr, code, nbytes) &&
           memcmp(code, program->entry_code, nbytes) == 0;
}

void tb_program_map(const struct tb_program *program, struct tb_recorder *r,
                    struct tb_process *process, uint64_t entry_vaddr)
{
    uint64_t bias = entry_vaddr - program->binary->entry;
    const struct tb_segment *segment;
    for (unsigned i = 0; (segment = segment_at(program, i)); i++)
        if (segment->executable && segment->file_nbytes)
            tb_recorder_map(r, process, segment->address + bias, segment->file_nbytes,
                            program->binary, segment->offset);
}
