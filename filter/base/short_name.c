/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "short_name.h"

#include <string.h>

#include "common/name_syntax.h"
#include "ranking.h"

/* What lies between a pair of brackets. */
struct contents {
    const char *start;
    size_t length;
};

/* Only a template has a return type in its name. Other words there say what kind of code it is. */
static const char *without_return_type(const char *name)
{
    const char *start = tr_name_start(name);
    g_autofree char *words = g_strndup(name, start - name);
    bool is_type = strstr(start, ">(") && !g_str_has_suffix(words, " to ") &&
                   !g_str_has_suffix(words, " for ");
    return is_type ? start : name;
}

/* Looks inside the other brackets, such as those of "<Vec<T> as Drop>" and "{lambda(int)#1}". */
static GArray *find_argument_lists(const char *name)
{
    GArray *lists = g_array_new(FALSE, FALSE, sizeof(struct contents));
    for (const char *at = name; *at;) {
        if (!tr_name_opens_arguments(name, at) || g_str_has_prefix(at, "<impl ")) {
            at += MAX(tr_name_operator_length(name, at), 1);
            continue;
        }
        const char *end = tr_name_item_end(name, at);
        if ((size_t)(end - at) > 2 + strlen(TR_ELLIPSIS) && strchr(">)]", end[-1]))
            g_array_append_vals(lists, &(struct contents){ at + 1, end - at - 2 }, 1);
        at = end;
    }
    return lists;
}

static int longest_first(const void *a, const void *b)
{
    return tf_compare(((const struct contents *)b)->length, ((const struct contents *)a)->length);
}

static int leftmost_first(const void *a, const void *b)
{
    return tf_compare((uintptr_t)((const struct contents *)a)->start,
                      (uintptr_t)((const struct contents *)b)->start);
}

char *tf_short_name(const char *name, size_t width)
{
    if (strlen(name) <= width)
        return g_strdup(name);
    name = without_return_type(name);
    g_autoptr(GArray) lists = find_argument_lists(name);
    g_array_sort(lists, longest_first);
    guint nfolded = 0;
    for (size_t length = strlen(name); length > width && nfolded < lists->len; nfolded++)
        length -= g_array_index(lists, struct contents, nfolded).length - strlen(TR_ELLIPSIS);
    g_array_sort(g_array_set_size(lists, nfolded), leftmost_first);

    GString *text = g_string_new(NULL);
    for (guint i = 0; i < nfolded; i++) {
        struct contents list = g_array_index(lists, struct contents, i);
        g_string_append(g_string_append_len(text, name, list.start - name), TR_ELLIPSIS);
        name = list.start + list.length;
    }
    return g_string_free(g_string_append(text, name), FALSE);
}

static char *without_clone_suffixes(const char *name)
{
    GString *text = g_string_new(NULL);
    for (const char *at; (at = strstr(name, " [clone ")); name = tr_name_item_end(name, at + 1))
        g_string_append_len(text, name, at - name);
    return g_string_free(g_string_append(text, name), FALSE);
}

char *tf_shortest_name(const char *name, size_t width)
{
    g_autofree char *plain = strlen(name) > width ? without_clone_suffixes(name) : g_strdup(name);
    g_autofree char *text = tf_short_name(plain, width);
    const char *end = text + strlen(text), *kept = NULL;
    if ((size_t)(end - text) <= width)
        return g_steal_pointer(&text);
    for (const char *at = text; *at; at = tr_name_item_end(text, at)) {
        if (g_str_has_prefix(at, "::") && at[2] != '<')
            kept = at;
        if (kept && end - kept + strlen(TR_ELLIPSIS) <= width)
            break;
    }
    return kept ? g_strconcat(TR_ELLIPSIS, kept, NULL) : g_steal_pointer(&text);
}
