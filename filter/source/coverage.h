/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every source line that has code, whether or not it ran. */
#ifndef FILTER_SOURCE_COVERAGE_H
#define FILTER_SOURCE_COVERAGE_H

#include "sites.h"

struct tr_covered_branch {
    uint64_t taken, not_taken;
};

struct tr_covered_line {
    uint32_t number;
    uint64_t instructions;
    /* Of its busiest instruction, added over the functions and inlined copies that hold it. */
    uint64_t executions;
    GArray *branches; /* struct tr_covered_branch, or NULL */
};

struct tr_covered_file {
    const char *path; /* interned */
    uint32_t module;  /* one that was built from it */
    GArray *lines;    /* struct tr_covered_line, in order */
    uint64_t instructions;
};

typedef bool tr_file_test(const char *path, void *data);

/*
 * A new array of struct tr_covered_file in order of path, from the modules in which anything ran.
 * `wanted` is asked once for each file.
 */
GArray *tr_coverage_new(tr_sites *sites, tr_file_test *wanted, void *data);

static inline struct tr_covered_file *tr_covered_file_at(const GArray *files, size_t index)
{
    return &g_array_index(files, struct tr_covered_file, index);
}

static inline struct tr_covered_line *tr_covered_line_at(const struct tr_covered_file *file,
                                                         size_t index)
{
    return &g_array_index(file->lines, struct tr_covered_line, index);
}

/* All the line's conditional branches together. */
struct tr_covered_branch tr_covered_line_branches(const struct tr_covered_line *line);

#endif
