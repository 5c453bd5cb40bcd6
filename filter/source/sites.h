/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code of a trace by address, with processes that ran the same file added together. */
#ifndef FILTER_SOURCE_SITES_H
#define FILTER_SOURCE_SITES_H

#include "sources.h"

/* One instruction of a file. Where code was rewritten, several share an address. */
struct tr_site {
    uint64_t address; /* as objdump shows it */
    uint64_t count, taken;
    uint32_t module; /* the first of the modules that are its file, or TR_NONE */
    uint32_t row;    /* one of the trace's instructions that it stands for, or TR_NONE */
    struct tr_insn insn;
};

struct tr_extent {
    uint32_t module;
    uint64_t low, high;
};

typedef struct tr_sites {
    const tr_profile *profile;
    tr_sources *sources;
    GArray *list;           /* struct tr_site, sorted by module and address */
    uint32_t *of_insn;      /* by instruction: its place in `list` */
    uint32_t *first_module; /* by module */
    GArray *modules;        /* uint32_t: the first modules, where anything selected ran */
} tr_sites;

/* Borrows `profile`. NULL on failure. */
tr_sites *tr_sites_new(const tr_profile *profile, GError **error);
void tr_sites_free(tr_sites *sites);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_sites, tr_sites_free)

/*
 * Replaces the contents of `out` with the extent's sites in order, including those that only the
 * ELF file knows.
 */
void tr_sites_read(tr_sites *sites, struct tr_extent extent, GArray *out);
struct tr_line tr_site_line(tr_sites *sites, const struct tr_site *site);
/* For views that show zeros: warns if code may have run without being logged. */
void tr_sites_doubt_zeros(tr_sites *sites);

/* By instruction, for the caller to free: how often each conditional branch was taken. */
uint64_t *tr_count_taken(const struct tr_counts *counts);

static inline struct tr_site *tr_site_at(const GArray *list, size_t index)
{
    return &g_array_index(list, struct tr_site, index);
}

static inline uint32_t tr_sites_module(const tr_sites *sites, uint32_t module)
{
    return module == TR_NONE ? TR_NONE : sites->first_module[module];
}

#endif
