/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every source line that has code, whether or not it ran. */
#ifndef FILTER_SOURCE_COVERAGE_H
#define FILTER_SOURCE_COVERAGE_H

#include "code_map.h"

struct tf_covered_branch {
    uint64_t taken, not_taken;
};

struct tf_covered_line {
    uint32_t number;
    uint64_t instructions;
    /* Those of its busiest instruction, added over the functions and inlined copies of it. */
    uint64_t executions;
    GArray *branches; /* struct tf_covered_branch, or NULL */
};

struct tf_covered_file {
    const char *path; /* interned */
    uint32_t module;  /* one that was built from it */
    GArray *lines;    /* struct tf_covered_line, in order */
    uint64_t instructions;
};

typedef bool tf_file_test(const char *path, void *data);

/*
 * A new array of struct tf_covered_file in order of path, from the modules in which anything ran.
 * `wanted` is asked once for each file.
 */
GArray *tf_coverage_new(tf_code_map *map, tf_file_test *wanted, void *data);

static inline struct tf_covered_file *tf_covered_file_at(const GArray *files, size_t index)
{
    return &g_array_index(files, struct tf_covered_file, index);
}

static inline struct tf_covered_line *tf_covered_line_at(const struct tf_covered_file *file,
                                                         size_t index)
{
    return &g_array_index(file->lines, struct tf_covered_line, index);
}

/* All the line's conditional branches together. */
struct tf_covered_branch tf_covered_line_branches(const struct tf_covered_line *line);

#endif
