/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the instructions of a file at which probes lie. */
#ifndef BOCHS_INSTR_SYMBOLS_PROBE_SITES_H
#define BOCHS_INSTR_SYMBOLS_PROBE_SITES_H

#include "binary.h"
#include "common/probe.h"
#include "probe_go.h"

struct tb_probe_site {
    uint64_t address;
    uint32_t probe;     /* its index */
    const char *name;   /* for its events */
    const char *sharer; /* NULL, or another IFUNC that this routine serves too */
    /* A function's probe passes over an arrival at its start from a jump of its own. */
    enum tb_site_role { TB_SITE_PLAIN, TB_SITE_START, TB_SITE_JUMP_BACK } role;
};

/* What a user should hear about one probe. */
struct tb_probe_findings {
    bool is_inlined;    /* some calls of the function reach no site */
    bool is_past_code;  /* the symbol is there, but the offset leads out of the file's code */
    uint32_t next_line; /* 0, or the first later one of that source file that has code */
};

struct tb_probe_sites {
    GArray *list;                       /* struct tb_probe_site, by address, probe and role */
    struct tb_probe_findings *findings; /* by probe */
    struct tb_go_text go_text;
};

/*
 * Borrows `fd`, from which the binary was read, and `probes` (struct tr_probe). Never freed. A bare
 * address gives a site in any file that is position-independent, but is meant only for the program.
 */
struct tb_probe_sites *tb_probe_sites_find(const struct tb_binary *binary, int fd,
                                           const GPtrArray *probes);
/* The index of the first at or above this address. */
uint32_t tb_probe_sites_search(const struct tb_probe_sites *sites, uint64_t address);

/* NULL past the end. */
static inline const struct tb_probe_site *tb_probe_site_at(const struct tb_probe_sites *sites,
                                                           uint32_t index)
{
    return index < sites->list->len ? &g_array_index(sites->list, struct tb_probe_site, index)
                                    : NULL;
}

#endif
