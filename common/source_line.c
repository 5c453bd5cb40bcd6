/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "source_line.h"

#include <glib.h>
#include <string.h>

char *tr_source_line_parse(const char *text, uint32_t *line)
{
    const char *colon = strrchr(text, ':');
    guint64 number;
    if (!colon || colon == text ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 1, INT32_MAX, &number, NULL))
        return NULL;
    *line = number;
    return g_strndup(text, colon - text);
}

/* A recorded path is relative in a reproducible build, so the typed one may be the longer. */
bool tr_source_file_matches(const char *typed, const char *path)
{
    g_autofree char *wanted = g_canonicalize_filename(typed, "/");
    g_autofree char *file = g_canonicalize_filename(path, "/");
    return g_str_has_suffix(file, wanted) ||
           (g_path_is_absolute(typed) && !g_path_is_absolute(path) &&
            g_str_has_suffix(wanted, file));
}
