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

/* One inlined call. */
struct tf_inlined {
    const char *function;           /* not demangled; NULL when unknown */
    struct tf_line call;            /* in the function that it was inlined into */
    const struct tf_inlined *outer; /* that function, if it was inlined too */
};

struct tf_line_range {
    uint64_t low, high;
    struct tf_line line;
};

struct tf_debug_info;

/* NULL when the file describes no code. */
struct tf_debug_info *tf_debug_info_new(const char *path);
void tf_debug_info_free(struct tf_debug_info *info);

/* In inlined code, the line within the innermost function. */
struct tf_line tf_debug_info_line(struct tf_debug_info *info, uint64_t address);
/* The innermost, or NULL. It lasts as long as `info`. */
const struct tf_inlined *tf_debug_info_inlined(struct tf_debug_info *info, uint64_t address);
/* A number that is the same throughout one function or one inlined copy, and only there. */
uint64_t tf_debug_info_copy(struct tf_debug_info *info, uint64_t address);
/* A new array of struct tf_line_range: all code that has a line, whether or not it ran. */
GArray *tf_debug_info_ranges(struct tf_debug_info *info);

static inline bool tf_line_equal(struct tf_line a, struct tf_line b)
{
    return a.file == b.file && a.number == b.number;
}

#endif
