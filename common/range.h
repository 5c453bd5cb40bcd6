/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The argument of --range. */
#ifndef COMMON_RANGE_H
#define COMMON_RANGE_H

#include <stdbool.h>
#include <stdint.h>

enum tr_range_kind { TR_RANGE_TEXT, TR_RANGE_ALL, TR_RANGE_ADDRESSES, TR_RANGE_LIBRARY };

struct tr_range {
    enum tr_range_kind kind;
    uint64_t low, high;  /* `high` is the first address outside */
    const char *library; /* points into the text that was parsed */
};

/* Returns NULL, or a static message that says what is wrong. */
const char *tr_range_parse(const char *text, struct tr_range *range);

/* Whether `name` is the path, or its base name, in full or cut at a version: c, libc, libc.so.6. */
bool tr_library_matches(const char *name, const char *path);

#endif
