/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "renames.h"

#include <string.h>

#include "common/name_syntax.h"

static void clear_rename(void *data)
{
    struct tf_rename *rename = data;
    g_free(rename->names[TF_OLD]);
    g_free(rename->names[TF_NEW]);
}

GArray *tf_renames_new(void)
{
    GArray *renames = g_array_new(FALSE, FALSE, sizeof(struct tf_rename));
    g_array_set_clear_func(renames, clear_rename);
    return renames;
}

/* Not one in "operator==(...)", nor in brackets, as in a benchmark's "sort[n=10]". */
static const char *find_equals_sign(const char *text)
{
    for (const char *at = text; *at; at = tr_name_item_end(text, at))
        if (*at == '=' && !g_regex_match_simple("^=+\\(", at, 0, 0))
            return at;
    return NULL;
}

bool tf_renames_add(GArray *renames, const char *text)
{
    const char *sign = find_equals_sign(text);
    if (!sign)
        return false;
    struct tf_rename rename = { .names = { g_strstrip(g_strndup(text, sign - text)),
                                           g_strstrip(g_strdup(sign + 1)) } };
    g_array_append_val(renames, rename);
    return *rename.names[TF_OLD] && *rename.names[TF_NEW];
}

static bool is_within_word(const char *name, const char *at)
{
    return at > name && tr_is_word_char(at[-1]) && tr_is_word_char(*at);
}

/* The longest that fits. */
static struct tf_rename *rename_at(GArray *renames, const char *name, const char *at,
                                   enum tf_side from)
{
    struct tf_rename *found = NULL;
    for (guint i = 0; renames && !is_within_word(name, at) && i < renames->len; i++) {
        struct tf_rename *rename = &g_array_index(renames, struct tf_rename, i);
        size_t length = strlen(rename->names[from]);
        if (strncmp(at, rename->names[from], length) == 0 && !is_within_word(name, at + length) &&
            (!found || length > strlen(found->names[from])))
            found = rename;
    }
    return found;
}

char *tf_renamed(GArray *renames, const char *name, enum tf_side to)
{
    GString *text = g_string_new(NULL);
    for (const char *at = name; *at;) {
        struct tf_rename *rename = rename_at(renames, name, at, !to);
        if (rename) {
            g_string_append(text, rename->names[to]);
            at += strlen(rename->names[!to]);
            rename->is_used |= to == TF_NEW;
        } else {
            g_string_append_c(text, *at++);
        }
    }
    return g_string_free(text, FALSE);
}

/* NULL unless there is just one. */
static char *only_match(const char *pattern, const GPtrArray *names)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *found = NULL;
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, names->pdata[i], 0, &match))
            continue;
        g_autofree char *text = g_match_info_fetch(match, 0);
        if (found && !g_str_equal(found, text))
            return NULL;
        if (!found)
            found = g_steal_pointer(&text);
    }
    return g_steal_pointer(&found);
}

static gboolean append_version(const GMatchInfo *match, GString *text, void *names)
{
    g_autofree char *typed = g_match_info_fetch(match, 0), *scope = g_match_info_fetch(match, 1);
    g_autofree char *pattern = g_strconcat("\\b", scope, "::" TF_VERSION_NAMESPACE "::", NULL);
    g_autofree char *own = only_match(pattern, names);
    g_string_append(text, own ? own : typed);
    return FALSE;
}

char *tf_in_version_of(const char *name, const GPtrArray *names)
{
    g_autoptr(GRegex) regex =
        g_regex_new("\\b([A-Za-z0-9_]+)::" TF_VERSION_NAMESPACE "::", G_REGEX_RAW, 0, NULL);
    char *text = g_regex_replace_eval(regex, name, -1, 0, 0, append_version, (void *)names, NULL);
    return text ? text : g_strdup(name);
}
