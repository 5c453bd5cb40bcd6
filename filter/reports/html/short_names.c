/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The page keeps whole names, to link, sort and filter by, and looks up what to show for them. */
#include <string.h>

#include "filter/base/short_name.h"
#include "parts.h"

static void add_name(json_t *short_names, const char *name)
{
    const char *offset = g_strrstr(name, "+0x");
    g_autofree char *stem = offset ? g_strndup(name, offset - name) : g_strdup(name);
    if (strlen(stem) <= TF_NAME_WIDTH || json_object_get(short_names, stem))
        return;
    g_autofree char *text = tf_short_name(stem, TF_NAME_WIDTH);
    if (!g_str_equal(text, stem))
        json_object_set_new(short_names, stem, tf_cell_text(text));
}

static void add_names_in(json_t *short_names, json_t *value)
{
    static const char *const keys[] = { "name",   "function", "symbol", "label",
                                        "target", "pair",     NULL };
    for (size_t i = 0; i < json_array_size(value); i++)
        add_names_in(short_names, json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        json_t *item = json_object_iter_value(at);
        if (json_is_string(item) && g_strv_contains(keys, json_object_iter_key(at)))
            add_name(short_names, json_string_value(item));
        add_names_in(short_names, item);
    }
}

json_t *tf_html_short_names(json_t *data)
{
    json_t *short_names = json_object();
    add_names_in(short_names, data);
    return short_names;
}
