/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code of a trace by address, with processes that ran the same file added together. */
#ifndef FILTER_SOURCE_CODE_MAP_H
#define FILTER_SOURCE_CODE_MAP_H

#include "sources.h"

/* One instruction of a file. Where code was rewritten, several share an address. */
struct tf_site {
    uint64_t address; /* as objdump shows it */
    uint64_t count, taken;
    uint32_t module; /* the first of the modules that are its file, or TR_NONE */
    uint32_t row;    /* one of the trace's instructions that it stands for, or TR_NONE */
    struct tr_insn insn;
};

struct tf_extent {
    uint32_t module;
    uint64_t low, high;
};

typedef struct tf_sites {
    const tf_profile *profile;
    tf_sources *sources;
    GArray *list;      /* struct tf_site, sorted by module and address */
    uint32_t *of_insn; /* by instruction: its place in `list` */
    GArray *modules;   /* uint32_t: the first modules, where anything selected ran */
} tf_sites;

/* Borrows `profile`. NULL on failure. */
tf_sites *tf_sites_new(const tf_profile *profile, GError **error);
void tf_sites_free(tf_sites *sites);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_sites, tf_sites_free)

/*
 * Replaces the contents of `out` with the extent's sites in order, including those that only the
 * ELF file knows.
 */
void tf_sites_read(tf_sites *sites, struct tf_extent extent, GArray *out);
struct tf_line tf_site_line(tf_sites *sites, const struct tf_site *site);
/* For views that show zeros: warns if code may have run without being logged. */
void tf_sites_doubt_zeros(tf_sites *sites);

/* By instruction, for the caller to free: how often each conditional branch was taken. */
uint64_t *tf_count_taken(const struct tf_counts *counts);

static inline struct tf_site *tf_site_at(const GArray *list, size_t index)
{
    return &g_array_index(list, struct tf_site, index);
}

#endif
