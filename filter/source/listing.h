/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Code as people read it: instructions with their counts, labels and source lines. */
#ifndef FILTER_SOURCE_LISTING_H
#define FILTER_SOURCE_LISTING_H

#include "code_map.h"

struct tf_listed {
    struct tf_merged_insn merged;
    struct tf_line line;
    const GPtrArray *labels; /* char *, or NULL */
    char *disassembly;
    const char *target; /* the name of where a direct branch, jump or call leads, or NULL */
    bool follows_gap;   /* code of unknown or other ownership lies before it */
};

/* Keeps the names and source text that listings share. */
typedef struct tf_lister tf_lister;

/* Borrows `map`. */
tf_lister *tf_lister_new(tf_code_map *map);
void tf_lister_free(tf_lister *lister);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_lister, tf_lister_free)

/* A new array of struct tf_listed, which points into the lister. `extents`: struct tf_extent. */
GArray *tf_lister_list(tf_lister *lister, const GArray *extents);
/* The lines of a file that DWARF names, as tf_source_read() gives them. The lister keeps them. */
const GPtrArray *tf_lister_text(tf_lister *lister, uint32_t module, const char *file);

static inline const struct tf_listed *tf_listed_at(const GArray *listing, size_t index)
{
    return &g_array_index(listing, struct tf_listed, index);
}

#endif
