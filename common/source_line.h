/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A place in the source, as people type it: FILE:LINE. */
#ifndef COMMON_SOURCE_LINE_H
#define COMMON_SOURCE_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* Returns FILE, for the caller to free, or NULL if `text` is no such place. */
char *tr_source_line_parse(const char *text, uint32_t *line);
/* Whether `typed` is the path, or its last components: "src/a.c" fits "/home/src/a.c". */
bool tr_source_file_matches(const char *typed, const char *path);

#endif
