/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The source files of both sides of a diff, and which of their lines are the same. */
#ifndef FILTER_REPORTS_DIFF_SOURCE_FILES_H
#define FILTER_REPORTS_DIFF_SOURCE_FILES_H

#include "align.h"
#include "filter/source/sources.h"
#include "parts.h"

struct tf_source_file {
    char *name; /* as rows have it */
    const char *path;
    uint32_t module; /* one that was built from it, or TR_NONE if none of its code ran */
    GTree *code;     /* by line: a hash of the mnemonics of its instructions that ran */
    struct tf_source_file *partner;
    /* The rest is found when first needed. */
    bool is_read;
    bool is_doubtful;   /* it is newer than its build */
    char *found;        /* where it is now, or NULL */
    GPtrArray *text;    /* empty when that is unknown */
    GHashTable *paired; /* by line: the partner's */
};

typedef struct tf_source_files {
    struct tf_comparison *comparison;
    tf_profile *const *profiles;
    tf_sources *sources[TF_SIDES];
    GHashTable *by_name[TF_SIDES];
    GPtrArray *paired_by_code; /* char *: base names, for a warning */
} tf_source_files;

/* Knows those of the code that ran, and those that `rows` name, which are by side. Borrows all. */
tf_source_files *tf_source_files_new(struct tf_comparison *comparison, tf_profile *const *profiles,
                                     json_t *const *rows);
/* Also warns of the files whose lines may have been paired wrongly. */
void tf_source_files_finish(tf_source_files *files);

/* That of a row, with its lines read and paired. NULL if it has none. */
const struct tf_source_file *tf_source_file_of(tf_source_files *files, enum tf_side side,
                                               const json_t *row);

/* line_pairing.c. Fills in both `paired`, and empties a `text` that proves not to be the built one.
 */
void tf_pair_lines(tf_source_files *files, struct tf_source_file *const *sides);

/* 0 when the line has no partner. */
static inline uint32_t tf_paired_line(const struct tf_source_file *file, uint32_t line)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(file->paired, GUINT_TO_POINTER(line)));
}

#endif
