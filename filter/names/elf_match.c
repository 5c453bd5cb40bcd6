/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elf_match.h"

#include <gelf.h>
#include <string.h>

#include "libtrace/packed/amend.h"

#define PAGE_NBYTES 4096
/* Each look-alike of the entry point costs a pass over the process's instructions. */
#define MAX_ENTRY_TRIES 64
#define MAX_PATCHED_PERCENT 10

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
static bool ran_nothing_else(const struct program *program, const GPtrArray *insns, uint64_t *bias)
{
    if (!program->movable)
        return all_agree(program, insns, *bias = 0, false);
    uint64_t vaddr = ((const struct tr_insn *)insns->pdata[0])->vaddr;
    for (guint i = 0; i < program->segments->len; i++) {
        const struct segment *segment = &g_array_index(program->segments, struct segment, i);
        uint64_t offset = (vaddr - segment->address) % PAGE_NBYTES;
        for (; offset < segment->nbytes; offset += PAGE_NBYTES)
            if (all_agree(program, insns, *bias = vaddr - segment->address - offset, false))
                return true;
    }
    return false;
}

static bool ran_entry_point(const struct program *program, const GPtrArray *insns, uint64_t *bias)
{
    for (guint i = 0, ntries = 0; i < insns->len && ntries < MAX_ENTRY_TRIES; i++) {
        const struct tr_insn *insn = insns->pdata[i];
        *bias = insn->vaddr - program->entry_point;
        bool possible = program->movable ? *bias % PAGE_NBYTES == 0 : *bias == 0;
        if (!possible || compare(program, insn, *bias) != AGREES)
            continue;
        if (all_agree(program, insns, *bias, true))
            return true;
        ntries++;
    }
    return false;
}

static bool ran(const struct program *program, const GPtrArray *insns, uint64_t *bias)
{
    return insns->len &&
           (ran_nothing_else(program, insns, bias) || ran_entry_point(program, insns, bias));
}

struct process_code {
    const struct tr_tables *tables;
    GHashTable *blocks;
    GPtrArray *insns; /* one that several blocks hold may come more than once */
};

static void add_block(const struct tr_block_sum *sum, void *data)
{
    const struct process_code *code = data;
    const struct tr_block *block = tr_block_at(code->tables, sum->block);
    if (g_hash_table_add(code->blocks, (void *)block))
        for (uint32_t i = 0; i < block->length; i++)
            g_ptr_array_add(code->insns, (void *)tr_insn_at(
                                             code->tables, tr_block_insns(code->tables, block)[i]));
}

static bool *match_processes(const struct program *program, struct tr_trace *trace, GError **error)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    g_autofree bool *matches = g_new(bool, tables->processes->len + 1);
    for (uint32_t process = 0; process < tables->processes->len; process++) {
        g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
        g_autoptr(GPtrArray) insns = g_ptr_array_new();
        struct process_code code = { tables, blocks, insns };
        struct tr_error cause;
        if (!tr_trace_visit_sums(trace, process, add_block, NULL, &code, &cause)) {
            (void)tf_fail_reading(error, cause);
            return NULL;
        }
        uint64_t bias;
        matches[process] = ran(program, insns, &bias);
    }
    return g_steal_pointer(&matches);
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

bool *tf_elf_match(struct tr_trace *trace, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return NULL;
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
    struct program program = { .segments = segments };
    if (read_program(&program, g_mapped_file_get_contents(file), g_mapped_file_get_length(file)))
        return match_processes(&program, trace, error);
    (void)tf_fail(error, "%s is not an ELF program", path);
    return NULL;
}

/* Rows come as they first ran. Before the entry point, firmware may have had the same addresses. */
static void drop_firmware(const struct program *program, GPtrArray *insns)
{
    for (guint i = 0; i < insns->len; i++) {
        const struct tr_insn *insn = insns->pdata[i];
        if (insn->vaddr == program->entry_point && compare(program, insn, 0) == AGREES) {
            g_ptr_array_remove_range(insns, 0, i);
            return;
        }
    }
}

static bool ran_as_kernel(const struct program *program, GPtrArray *insns, uint32_t *npatched)
{
    uint64_t counts[DIFFERS + 1] = { 0 };
    drop_firmware(program, insns);
    for (guint i = 0; i < insns->len; i++)
        counts[compare(program, insns->pdata[i], 0)]++;
    bool is_it = counts[AGREES] && 100 * counts[DIFFERS] <= MAX_PATCHED_PERCENT * counts[AGREES];
    *npatched += is_it ? counts[DIFFERS] : 0;
    return is_it;
}

/* By process: a new array of its instructions that have no module, or NULL. */
static GPtrArray **find_unclaimed(const struct tr_tables *tables)
{
    GPtrArray **lists = g_new0(GPtrArray *, tables->processes->len + 1);
    for (uint32_t i = 0; i < tables->insns->len; i++) {
        const struct tr_insn *insn = tr_insn_at(tables, i);
        if (insn->module != TR_NONE || tr_process_at(tables, insn->process)->pid)
            continue;
        if (!lists[insn->process])
            lists[insn->process] = g_ptr_array_new();
        g_ptr_array_add(lists[insn->process], (void *)insn);
    }
    return lists;
}

static void claim(const struct tr_tables *tables, const struct program *program,
                  const GPtrArray *insns, struct tr_module module)
{
    uint32_t number = tr_table_append(tables->modules, &module);
    for (guint i = 0; i < insns->len; i++) {
        struct tr_insn *insn = insns->pdata[i];
        if (compare(program, insn, module.bias) == AGREES)
            insn->module = number;
    }
}

uint32_t tf_elf_claim_code(const struct tr_tables *tables, const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
    struct program program = { .segments = segments };
    if (!file ||
        !read_program(&program, g_mapped_file_get_contents(file), g_mapped_file_get_length(file)))
        return 0;
    g_autofree GPtrArray **lists = find_unclaimed(tables);
    struct tr_module module = { g_intern_string(path), .build_id = "" };
    uint32_t npatched = 0;
    for (uint32_t process = 0; process < tables->processes->len; process++) {
        g_autoptr(GPtrArray) insns = lists[process];
        module.bias = 0;
        if (!insns || !(((const struct tr_insn *)insns->pdata[0])->is_kernel
                            ? ran_as_kernel(&program, insns, &npatched)
                            : ran(&program, insns, &module.bias)))
            continue;
        if (!module.sha256) {
            g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
            g_autofree char *sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
            module.sha256 = g_intern_string(sha256);
        }
        claim(tables, &program, insns, module);
    }
    return npatched;
}
