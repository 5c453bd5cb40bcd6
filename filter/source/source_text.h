/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text of source files. */
#ifndef FILTER_SOURCE_SOURCE_TEXT_H
#define FILTER_SOURCE_SOURCE_TEXT_H

#include "code_map.h"

/* Where a file that DWARF names is now, for the caller to free. NULL when it is nowhere. */
char *tf_source_find(const tf_code_map *map, const char *file);
/* The same, with `directory`, which may be NULL, in place of --source-dir. */
char *tf_source_find_under(const char *directory, const char *file);
bool tf_source_is_newer(tf_sources *sources, uint32_t module, const char *path);
/* The lines of the file at `path`, without their ends. Empty when `path` is NULL or unreadable. */
GPtrArray *tf_source_lines(const char *path);
/* The same, and warns if it is newer than `module`'s build. */
GPtrArray *tf_source_read(tf_code_map *map, uint32_t module, const char *path);

/* NULL when `text` has no such line. */
static inline const char *tf_source_line(const GPtrArray *text, uint32_t number)
{
    return number && number <= text->len ? text->pdata[number - 1] : NULL;
}

/* For the caller to free: tabs become spaces, and the rest is made printable. */
char *tf_source_printable(const char *line);

#endif
