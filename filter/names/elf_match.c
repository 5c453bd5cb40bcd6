/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elf_match.h"

#include <gelf.h>
#include <string.h>

#define PAGE_NBYTES 4096
/* Each look-alike of the entry point costs a pass over the process's instructions. */
#define MAX_ENTRY_TRIES 64

struct segment {
    uint64_t address, nbytes;
    const char *bytes;
};

struct program {
    GArray *segments; /* struct segment: the executable ones */
    uint64_t entry_point;
    bool movable;
};

enum agreement { OUTSIDE, AGREES, DIFFERS };

static enum agreement compare(const struct program *program, const struct tr_insn *insn,
                              uint64_t bias)
{
    for (guint i = 0; i < program->segments->len; i++) {
        const struct segment *segment = &g_array_index(program->segments, struct segment, i);
        uint64_t offset = insn->vaddr - bias - segment->address;
        if (offset >= segment->nbytes)
            continue;
        bool fits = insn->nbytes <= segment->nbytes - offset;
        return fits && !memcmp(segment->bytes + offset, insn->bytes, insn->nbytes) ? AGREES
                                                                                   : DIFFERS;
    }
    return OUTSIDE;
}

static bool all_agree(const struct program *program, const GPtrArray *insns, uint64_t bias,
                      bool allow_libraries)
{
    for (guint i = 0; i < insns->len; i++) {
        enum agreement agreement = compare(program, insns->pdata[i], bias);
        if (agreement == DIFFERS || (agreement == OUTSIDE && !allow_libraries))
            return false;
    }
    return true;
}

/* Tries every load address that puts the first instruction in the file. */
static bool ran_nothing_else(const struct program *program, const GPtrArray *insns)
{
    if (!program->movable)
        return all_agree(program, insns, 0, false);
    uint64_t vaddr = ((const struct tr_insn *)insns->pdata[0])->vaddr;
    for (guint i = 0; i < program->segments->len; i++) {
        const struct segment *segment = &g_array_index(program->segments, struct segment, i);
        uint64_t offset = (vaddr - segment->address) % PAGE_NBYTES;
        for (; offset < segment->nbytes; offset += PAGE_NBYTES)
            if (all_agree(program, insns, vaddr - segment->address - offset, false))
                return true;
    }
    return false;
}

static bool ran_entry_point(const struct program *program, const GPtrArray *insns)
{
    for (guint i = 0, ntries = 0; i < insns->len && ntries < MAX_ENTRY_TRIES; i++) {
        const struct tr_insn *insn = insns->pdata[i];
        uint64_t bias = insn->vaddr - program->entry_point;
        bool possible = program->movable ? bias % PAGE_NBYTES == 0 : bias == 0;
        if (!possible || compare(program, insn, bias) != AGREES)
            continue;
        if (all_agree(program, insns, bias, true))
            return true;
        ntries++;
    }
    return false;
}

static bool *match_processes(const struct program *program, const struct tr_tables *tables)
{
    g_autoptr(GPtrArray) processes =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (processes->len < tables->processes->len)
        g_ptr_array_add(processes, g_ptr_array_new());
    for (uint32_t i = 0; i < tables->insns->len; i++)
        g_ptr_array_add(processes->pdata[tr_insn_at(tables, i)->process],
                        (void *)tr_insn_at(tables, i));

    bool *matches = g_new(bool, processes->len);
    for (guint i = 0; i < processes->len; i++) {
        const GPtrArray *insns = processes->pdata[i];
        matches[i] =
            insns->len && (ran_nothing_else(program, insns) || ran_entry_point(program, insns));
    }
    return matches;
}

/* The segments point into `file`. */
static bool read_program(struct program *program, char *file, size_t nbytes)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(file, nbytes);
    GElf_Ehdr header = { 0 };
    GElf_Phdr part;
    gelf_getehdr(elf, &header);
    program->entry_point = header.e_entry;
    program->movable = header.e_type == ET_DYN;
    for (int i = 0; gelf_getphdr(elf, i, &part); i++) {
        if (part.p_type != PT_LOAD || !(part.p_flags & PF_X) || part.p_offset > nbytes)
            continue;
        struct segment segment = { part.p_vaddr, MIN(part.p_filesz, nbytes - part.p_offset),
                                   file + part.p_offset };
        g_array_append_val(program->segments, segment);
    }
    elf_end(elf);
    return program->segments->len > 0;
}

bool *tf_elf_match(const struct tr_tables *tables, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return NULL;
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
    struct program program = { .segments = segments };
    if (read_program(&program, g_mapped_file_get_contents(file), g_mapped_file_get_length(file)))
        return match_processes(&program, tables);
    (void)tf_fail(error, "%s is not an ELF program", path);
    return NULL;
}
