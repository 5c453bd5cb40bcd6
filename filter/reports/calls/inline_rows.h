/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of --inlines, and which of them each instruction counts towards. */
#ifndef FILTER_REPORTS_CALLS_INLINE_ROWS_H
#define FILTER_REPORTS_CALLS_INLINE_ROWS_H

#include "filter/source/sources.h"

/* A function that ran inlined. */
struct tf_inline_row {
    char *name;        /* demangled */
    uint32_t function; /* its own, out-of-line code in the profile; TR_NONE if that never ran */
    uint32_t module;
    uint64_t address;   /* of some instruction of a copy */
    uint64_t self;      /* in its inlined copies only */
    uint64_t inclusive; /* in those, and in `function` */
    uint64_t kernel;    /* likewise, the kernel's instructions */
};

struct tf_inline_copy {
    uint32_t row;
    uint32_t outer; /* the copy that it lies in, or TR_NONE */
};

typedef struct tf_inline_rows {
    GArray *rows, *copies;
    uint32_t *copy_by_insn;    /* the innermost, or TR_NONE */
    uint32_t *row_by_function; /* or TR_NONE */
    uint64_t *held;            /* by function: the part of its self cost that copies ran */
    bool has_bare_names;
} tf_inline_rows;

/* With no costs yet. */
tf_inline_rows *tf_inline_rows_new(const tf_profile *profile, tf_sources *sources);
void tf_inline_rows_free(tf_inline_rows *rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_inline_rows, tf_inline_rows_free)

static inline struct tf_inline_row *tf_inline_row_at(const tf_inline_rows *rows, uint32_t row)
{
    return &g_array_index(rows->rows, struct tf_inline_row, row);
}

/* NULL for TR_NONE. */
static inline const struct tf_inline_copy *tf_inline_copy_at(const tf_inline_rows *rows,
                                                             uint32_t copy)
{
    return copy == TR_NONE ? NULL : &g_array_index(rows->copies, struct tf_inline_copy, copy);
}

#endif
