/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pairing.h"

#include <string.h>

#include "common/demangle.h"
#include "common/name_syntax.h"

/* Go's names have dots of their own, so a bare number is a suffix only after a plain name. */
#define CLONE_SUFFIXES                                                                             \
    "(?:::h[0-9a-f]{16}| \\[clone [^]]*\\]|\\.(?:cold|localalias|argelim|argprom)(?:\\.\\d+)?|"    \
    "\\.(?:part|isra|constprop|lto_priv|llvm|__uniq|__part|specialized)\\.\\d+)+$|"                \
    "^\\w+\\K\\.\\d+$"
#define VERSIONS                                                                                   \
    "(?<=::)" TF_VERSION_NAMESPACE "::|"                                                           \
    "(?<=\\bicu)_\\d+(?=::)|\\[abi:\\w+\\]"

struct member {
    enum tf_side side;
    const char *name; /* in the new side's words */
    const char *key;  /* the same for all that share a row */
    const char *row;
};

struct tf_pairing {
    GArray *renames;
    bool of_code, is_settled;
    GPtrArray *members;
    GStringChunk *texts;
    GHashTable *by_name[TF_SIDES];
};

static char *without(GRegex **regex, const char *pattern, const char *name)
{
    if (!*regex)
        *regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *rest = g_regex_replace_literal(*regex, name, -1, 0, "", 0, NULL);
    return rest ? rest : g_strdup(name);
}

/* A suffix that the demangler does not know leaves the whole name mangled. */
char *tf_function_stem(const char *name)
{
    static GRegex *regex;
    g_autofree char *stem = without(&regex, CLONE_SUFFIXES, name);
    return *stem ? tr_demangle(stem) : g_strdup(name);
}

static char *versionless(const char *name)
{
    static GRegex *regex;
    return without(&regex, VERSIONS, name);
}

tf_pairing *tf_pairing_new(GArray *renames, bool of_code)
{
    tf_pairing *pairing = g_new(tf_pairing, 1);
    *pairing = (tf_pairing){ renames, of_code, .members = g_ptr_array_new_with_free_func(g_free),
                             .texts = g_string_chunk_new(0) };
    for (int side = 0; side < TF_SIDES; side++)
        pairing->by_name[side] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return pairing;
}

void tf_pairing_free(tf_pairing *pairing)
{
    if (!pairing)
        return;
    for (int side = 0; side < TF_SIDES; side++)
        g_hash_table_unref(pairing->by_name[side]);
    g_ptr_array_unref(pairing->members);
    g_string_chunk_free(pairing->texts);
    g_free(pairing);
}

void tf_pairing_add(tf_pairing *pairing, enum tf_side side, const char *name)
{
    if (g_hash_table_contains(pairing->by_name[side], name))
        return;
    struct member *member = g_new0(struct member, 1);
    member->side = side;
    g_autofree char *renamed = tf_renamed(side == TF_OLD ? pairing->renames : NULL, name, TF_NEW);
    member->name = member->key = g_string_chunk_insert(pairing->texts, renamed);
    g_ptr_array_add(pairing->members, member);
    g_hash_table_insert(pairing->by_name[side], g_strdup(name), member);
}

/* The members whose key the other side lacks. */
static GPtrArray *find_lone(const tf_pairing *pairing)
{
    g_autoptr(GHashTable) old = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) new = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pairing->members->len; i++) {
        const struct member *member = pairing->members->pdata[i];
        g_hash_table_add(member->side == TF_OLD ? old : new, (char *)member->key);
    }
    GPtrArray *lone = g_ptr_array_new();
    for (guint i = 0; i < pairing->members->len; i++) {
        struct member *member = pairing->members->pdata[i];
        if (!g_hash_table_contains(member->side == TF_OLD ? new : old, member->key))
            g_ptr_array_add(lone, member);
    }
    return lone;
}

/* A function's clones keep rows of their own for as long as both sides have the same ones. */
static void join_clones(tf_pairing *pairing)
{
    g_autoptr(GPtrArray) lone = find_lone(pairing);
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < lone->len; i++)
        g_hash_table_add(stems, tf_function_stem(((struct member *)lone->pdata[i])->key));
    for (guint i = 0; lone->len && i < pairing->members->len; i++) {
        struct member *member = pairing->members->pdata[i];
        g_autofree char *stem = tf_function_stem(member->key);
        if (g_hash_table_contains(stems, stem))
            member->key = g_string_chunk_insert(pairing->texts, stem);
    }
}

/* How much of a name two versions must share. Each is tried on what the one before left over. */
enum detail { WHOLE_NAME, NAME_AND_ARITY, NAME_ALONE, DETAILS };

static void append_commas(GString *text, const char *name, const char *start, const char *end)
{
    for (const char *at = start; at < end; at = tr_name_item_end(name, at))
        if (*at == ',')
            g_string_append_c(text, ',');
}

/* Short of the whole name, it drops the return type, template arguments and parameters. */
static char *reduce(const char *name, enum detail detail)
{
    if (detail == WHOLE_NAME)
        return g_strdup(name);
    GString *rest = g_string_new(NULL);
    for (const char *at = tr_name_start(name), *end; *at; at = end) {
        end = tr_name_item_end(name, at);
        if (!tr_name_opens_arguments(name, at))
            g_string_append_len(rest, at, end - at);
        else if (*at == '(' && detail == NAME_AND_ARITY)
            append_commas(rest, name, at + 1, end);
    }
    return g_string_free(rest, FALSE);
}

struct candidates {
    const char *keys[TF_SIDES];
    bool is_ambiguous;
};

static bool differ_in_version(const struct candidates *group, enum detail detail)
{
    g_autofree char *old = reduce(group->keys[TF_OLD], detail),
                    *new = reduce(group->keys[TF_NEW], detail);
    return !g_str_equal(old, new);
}

/*
 * Joins what differs only in versions, in this much detail. "api::v1" and "api::v2" may be
 * no inline namespaces, so only one may be left on each side.
 */
static void join_versions(tf_pairing *pairing, enum detail detail)
{
    g_autoptr(GPtrArray) lone = find_lone(pairing);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree struct candidates **of_member = g_new(struct candidates *, lone->len);
    for (guint i = 0; i < lone->len; i++) {
        const struct member *member = lone->pdata[i];
        g_autofree char *reduced = reduce(member->key, detail), *bare = versionless(reduced);
        struct candidates *group = g_hash_table_lookup(groups, bare);
        if (!group)
            g_hash_table_insert(groups, g_steal_pointer(&bare),
                                group = g_new0(struct candidates, 1));
        const char **key = &group->keys[member->side];
        group->is_ambiguous |= *key && !g_str_equal(*key, member->key);
        *key = member->key;
        of_member[i] = group;
    }
    for (guint i = 0; i < lone->len; i++) {
        struct member *member = lone->pdata[i];
        const struct candidates *group = of_member[i];
        if (member->side == TF_OLD && group->keys[TF_NEW] && !group->is_ambiguous &&
            differ_in_version(group, detail))
            member->key = group->keys[TF_NEW];
    }
}

static void name_rows(tf_pairing *pairing)
{
    g_autoptr(GHashTable) leaders = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pairing->members->len; i++) {
        struct member *member = pairing->members->pdata[i];
        const struct member *leader = g_hash_table_lookup(leaders, member->key);
        if (!leader || (member->side == leader->side ? strlen(member->name) < strlen(leader->name)
                                                     : member->side == TF_NEW))
            g_hash_table_insert(leaders, (char *)member->key, member);
    }
    for (guint i = 0; i < pairing->members->len; i++) {
        struct member *member = pairing->members->pdata[i];
        member->row = ((struct member *)g_hash_table_lookup(leaders, member->key))->name;
    }
}

const char *tf_pairing_row(tf_pairing *pairing, enum tf_side side, const char *name)
{
    if (!pairing->is_settled) {
        if (pairing->of_code) {
            join_clones(pairing);
            for (enum detail detail = 0; detail < DETAILS; detail++)
                join_versions(pairing, detail);
        }
        name_rows(pairing);
        pairing->is_settled = true;
    }
    return ((struct member *)g_hash_table_lookup(pairing->by_name[side], name))->row;
}
