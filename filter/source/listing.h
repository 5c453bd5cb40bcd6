/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Code as people read it: instructions with their counts, labels and source lines. */
#ifndef FILTER_SOURCE_LISTING_H
#define FILTER_SOURCE_LISTING_H

#include "sites.h"

struct tr_listed {
    struct tr_site site;
    struct tr_line line;
    const GPtrArray *labels; /* char *, or NULL */
    char *disassembly;
    const char *target; /* the name of where a direct branch, jump or call leads, or NULL */
    bool follows_gap;   /* code of unknown or other ownership lies before it */
};

/* Keeps the names and source text that listings share. */
typedef struct tr_lister tr_lister;

/* Borrows `sites`. */
tr_lister *tr_lister_new(tr_sites *sites);
void tr_lister_free(tr_lister *lister);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_lister, tr_lister_free)

/* A new array of struct tr_listed, which points into the lister. `extents`: struct tr_extent. */
GArray *tr_lister_list(tr_lister *lister, const GArray *extents);
/* The lines of a file that DWARF names, as tr_source_read() gives them. The lister keeps them. */
const GPtrArray *tr_lister_text(tr_lister *lister, uint32_t module, const char *file);

static inline const struct tr_listed *tr_listed_at(const GArray *listing, size_t index)
{
    return &g_array_index(listing, struct tr_listed, index);
}

#endif
