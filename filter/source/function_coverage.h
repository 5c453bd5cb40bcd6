/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every source function that has code, inlined or not, and how often it was entered. */
#ifndef FILTER_SOURCE_FUNCTION_COVERAGE_H
#define FILTER_SOURCE_FUNCTION_COVERAGE_H

#include "code_map.h"

struct tf_covered_function {
    struct tf_line line; /* of its definition */
    const char *name;    /* interned, and not demangled */
    uint64_t calls;      /* at least 1 if any of its code ran */
};

/* A new array of struct tf_covered_function in order of path, line and name. No two are alike. */
GArray *tf_function_coverage_new(tf_code_map *map);

#endif
