/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One file's DWARF: lines and inlined calls by address. Each unit is read when first needed. */
#ifndef FILTER_SOURCE_DEBUG_INFO_H
#define FILTER_SOURCE_DEBUG_INFO_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Files are interned, so equal paths are equal pointers. Unknown is { NULL, 0 }. */
struct tf_line {
    const char *file;
    uint32_t number;
};

/* A function as its author wrote it. Within one file, all its copies have the same pointer. */
struct tf_source_function {
    char *name;          /* not demangled */
    struct tf_line line; /* of its definition */
    bool is_bare;        /* the name lacks its scopes, so this may stand for several functions */
};

/* One inlined call. */
struct tf_inlined {
    const struct tf_source_function *function;
    struct tf_line call;            /* in the function that it was inlined into */
    const struct tf_inlined *outer; /* that function, if it was inlined too */
    uint64_t entry;                 /* where this copy starts to run; 0 when unknown */
};

struct tf_line_range {
    uint64_t low, high;
    struct tf_line line;
};

/* A row of a line table. Several may have one address. */
struct tf_line_start {
    uint64_t address;
    struct tf_line line;
    bool is_statement; /* a debugger would stop here */
};

struct tf_debug_info;

/* NULL when the file describes no code. */
struct tf_debug_info *tf_debug_info_new(const char *path);
void tf_debug_info_free(struct tf_debug_info *info);
/* Why something that was asked for so far is missing, as a clause; or NULL. */
const char *tf_debug_info_problem(const struct tf_debug_info *info);

bool tf_debug_info_covers(struct tf_debug_info *info, uint64_t address);
/* In inlined code, the line within the innermost function. */
struct tf_line tf_debug_info_line(struct tf_debug_info *info, uint64_t address);
/* The innermost, or NULL. It lasts as long as `info`. */
const struct tf_inlined *tf_debug_info_inlined(struct tf_debug_info *info, uint64_t address);
/* The function whose own code, inlined calls included, holds the address; or NULL. */
const struct tf_source_function *tf_debug_info_function(struct tf_debug_info *info,
                                                        uint64_t address);
/* A number that is the same throughout one function or one inlined copy, and only there. */
uint64_t tf_debug_info_copy(struct tf_debug_info *info, uint64_t address);
/* A new array of struct tf_line_range: all code that has a line, whether or not it ran. */
GArray *tf_debug_info_ranges(struct tf_debug_info *info);
/* A new array of struct tf_line_start, likewise. */
GArray *tf_debug_info_starts(struct tf_debug_info *info);

static inline bool tf_line_equal(struct tf_line a, struct tf_line b)
{
    return a.file == b.file && a.number == b.number;
}

#endif
