/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "range.h"

#include <glib.h>
#include <string.h>

#include "number.h"

static bool parse_bounds(const char *text, struct tr_range *range)
{
    g_auto(GStrv) bounds = g_strsplit(text, strstr(text, "..") ? ".." : "-", 2);
    return g_strv_length(bounds) == 2 && tr_parse_address(bounds[0], &range->low) &&
           tr_parse_address(bounds[1], &range->high);
}

const char *tr_range_parse(const char *text, struct tr_range *range)
{
    *range = (struct tr_range){ .kind = TR_RANGE_ADDRESSES };
    if (parse_bounds(text, range))
        return range->low < range->high ? NULL : "the range must end above its start";
    if (!*text || g_ascii_strncasecmp(text, "0x", 2) == 0)
        return "expected text, all, a library's name or 0xLO-0xHI";

    if (g_ascii_strcasecmp(text, "text") == 0 || g_ascii_strcasecmp(text, ".text") == 0)
        *range = (struct tr_range){ .kind = TR_RANGE_TEXT };
    else if (g_ascii_strcasecmp(text, "all") == 0)
        *range = (struct tr_range){ .kind = TR_RANGE_ALL };
    else
        *range = (struct tr_range){ .kind = TR_RANGE_LIBRARY, .library = text };
    return NULL;
}

static bool is_stem(const char *name, const char *file)
{
    size_t length = strlen(name);
    return g_ascii_strncasecmp(name, file, length) == 0 &&
           (!file[length] || strchr(".-]", file[length]));
}

bool tr_library_matches(const char *name, const char *path)
{
    g_autofree char *wanted = g_path_get_basename(name);
    g_autofree char *file = g_path_get_basename(path);
    return is_stem(wanted, file) || (file[0] == '[' && is_stem(wanted, file + 1)) ||
           (g_str_has_prefix(file, "lib") && is_stem(wanted, file + 3));
}
