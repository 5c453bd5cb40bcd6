/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "program_name.h"

#include <glib.h>
#include <string.h>

char *tr_program_name(const char *path)
{
    char *name = g_path_get_basename(path);
    if (g_regex_match_simple(".-[0-9a-f]{16}\\z", name, G_REGEX_RAW, 0))
        *strrchr(name, '-') = '\0';
    return name;
}
