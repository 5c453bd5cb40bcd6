/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code of a trace by address, with processes that ran the same file added together. */
#ifndef FILTER_SOURCE_CODE_MAP_H
#define FILTER_SOURCE_CODE_MAP_H

#include "sources.h"

/* One instruction of a file, over all processes. Rewritten code has several at an address. */
struct tf_merged_insn {
    uint64_t address; /* as objdump shows it */
    uint64_t count, taken;
    uint32_t module; /* as tf_first_module() gives it, or TR_NONE */
    uint32_t row;    /* one of the trace's instructions that it stands for, or TR_NONE */
    struct tr_insn insn;
};

/* Addresses of a module as objdump shows them. `high` is the first outside. */
struct tf_extent {
    uint32_t module;
    uint64_t low, high;
};

typedef struct tf_code_map {
    const tf_profile *profile;
    tf_sources *sources;
    GArray *list;      /* struct tf_merged_insn, sorted by module and address */
    uint32_t *of_insn; /* by instruction: its index in `list` */
    GArray *modules;   /* uint32_t: the first modules, where anything selected ran */
} tf_code_map;

/* Borrows `profile`. NULL on failure. */
tf_code_map *tf_code_map_new(const tf_profile *profile, GError **error);
void tf_code_map_free(tf_code_map *map);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_code_map, tf_code_map_free)

/*
 * Replaces the contents of `out` with the extent's struct tf_merged_insn in order, including those
 * that only the ELF file knows.
 */
void tf_code_map_read(tf_code_map *map, struct tf_extent extent, GArray *out);
struct tf_line tf_merged_line(tf_code_map *map, const struct tf_merged_insn *merged);
/* For reports that show zeros: warns if code may have run without being logged. */
void tf_warn_of_zeros(tf_code_map *map);

static inline struct tf_merged_insn *tf_merged_at(const GArray *list, size_t index)
{
    return &g_array_index(list, struct tf_merged_insn, index);
}

#endif
