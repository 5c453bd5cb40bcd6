/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "by_inlined.h"
#include "common/number.h"
#include "filter/base/renames.h"
#include "filter/base/suggest.h"
#include "select.h"

bool tf_symbol_answers_to(const tf_profile *profile, uint32_t symbol, const char *name)
{
    return tr_name_answers_to(tr_symbol_at(profile->tables, symbol)->name,
                              tf_names_symbol(profile->names, symbol), name);
}

static GPtrArray *list_symbols(const tf_profile *profile, bool owners_only)
{
    GPtrArray *names = g_ptr_array_new();
    for (uint32_t symbol = 0; symbol < profile->tables->symbols->len; symbol++)
        if (!owners_only || tr_symbol_at(profile->tables, symbol)->owner == TR_NONE)
            g_ptr_array_add(names, (char *)tf_names_symbol(profile->names, symbol));
    return names;
}

char *tf_suggest_symbol(const tf_profile *profile, const char *name, bool owners_only)
{
    g_autoptr(GPtrArray) names = list_symbols(profile, owners_only);
    return tf_suggest(name, names);
}

char *tf_former_name(const tf_profile *profile, const char *name)
{
    if (!profile->options->renames)
        return g_strdup(name);
    g_autofree char *renamed = tf_renamed(profile->options->renames, name, TF_OLD);
    if (!strstr(renamed, "::"))
        return g_steal_pointer(&renamed);
    g_autoptr(GPtrArray) names = list_symbols(profile, true);
    return tf_in_version_of(renamed, names);
}

/* Without its version, or the "@plt" of a stub. */
static char *stem_of(const struct tr_symbol *symbol)
{
    return g_strndup(symbol->name, strcspn(symbol->name, "@"));
}

/* By symbol: whether it, or another name for its address, answers to `name`. */
static bool *find_symbols(const tf_profile *profile, const char *name, GHashTable *logged_stems)
{
    const struct tr_tables *tables = profile->tables;
    g_autofree bool *is_logged = g_new0(bool, tables->symbols->len);
    for (uint32_t number = 0; number < profile->functions->list->len; number++) {
        const struct tf_function *function = tf_function_at(profile->functions, number);
        if (function->symbol != TR_NONE && !function->is_stub)
            is_logged[function->symbol] = true;
    }
    bool *named = g_new0(bool, tables->symbols->len);
    for (uint32_t number = 0; number < tables->symbols->len; number++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, number);
        uint32_t owner = symbol->owner == TR_NONE ? number : symbol->owner;
        if (tr_symbol_at(tables, owner)->address != symbol->address ||
            !tf_symbol_answers_to(profile, number, name))
            continue;
        named[owner] = true;
        if (is_logged[owner])
            g_hash_table_add(logged_stems, stem_of(symbol));
    }
    return named;
}

/* A PLT stub stands for its function only where the function itself is unlogged. */
static bool want_symbols(tf_profile *profile, const char *name)
{
    g_autoptr(GHashTable) logged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *named = find_symbols(profile, name, logged);
    bool found = false;
    for (uint32_t number = 0; number < profile->functions->list->len; number++) {
        const struct tf_function *function = tf_function_at(profile->functions, number);
        if (function->symbol == TR_NONE || !named[function->symbol])
            continue;
        g_autofree char *stem = stem_of(tr_symbol_at(profile->tables, function->symbol));
        if (!function->is_stub || !g_hash_table_contains(logged, stem))
            found = profile->selection.wanted[number] = true;
    }
    return found;
}

/* Stripped code's functions come to be when they are called, so those asked for are made now. */
static bool want_nameless(tf_profile *profile, const char *name)
{
    struct tf_functions *functions = profile->functions;
    const char *plus = strrchr(name, '+');
    uint64_t address;
    bool found = false;
    if (!tr_parse_address(plus ? plus + 1 : name, &address))
        return false;
    for (uint32_t insn = 0; insn < profile->tables->insns->len; insn++) {
        if (tf_insn_symbol(profile->names, insn) != TR_NONE ||
            tf_insn_address(profile->tables, tr_insn_at(profile->tables, insn)) != address)
            continue;
        uint32_t function = tf_functions_starting_at(functions, insn);
        if (g_ascii_strcasecmp(tf_function_name(functions, function), name) == 0)
            found = profile->selection.wanted[function] = true;
    }
    return found;
}

static bool fail_to_find(const tf_profile *profile, const tf_inlined_search *search,
                         const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = list_symbols(profile, true);
    if (search)
        tf_inlined_search_list(search, names);
    g_autofree char *near = tf_suggest(name, names);
    g_autofree char *problem = search ? tf_inlined_search_problem(search) : NULL;
    if (problem)
        return tf_fail(error, "no function named '%s' ran, unless inlined: %s%s", name, problem,
                       near);
    return tf_fail(error, "no function named '%s' ran%s", name,
                   *near ? near
                         : "; it may be inlined, unlogged or stripped: see --report functions, "
                           "and build with -g");
}

static bool want(tf_profile *profile, tf_inlined_search *search, const char *name)
{
    g_ptr_array_add(profile->selection.function_names, g_strdup(name));
    bool is_inlined = search && tf_inlined_search_want(search, name);
    return want_symbols(profile, name) || want_nameless(profile, name) || is_inlined;
}

bool tf_select_functions(tf_profile *profile, const GPtrArray *names, bool with_inlined,
                         GError **error)
{
    profile->selection.wanted = g_new0(bool, profile->functions->limit);
    profile->selection.function_names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(tf_inlined_search) search = with_inlined ? tf_inlined_search_new(profile) : NULL;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *former = tf_former_name(profile, name);
        bool is_found = want(profile, search, former) ||
                        (!g_str_equal(former, name) && want(profile, search, name));
        json_t *found = profile->options->found_functions;
        if (!is_found && !found)
            return fail_to_find(profile, search, name, error);
        if (found && !json_is_true(json_object_get(found, name)))
            json_object_set_new_nocheck(found, name, json_boolean(is_found));
        tf_selection_describe(&profile->selection, "--function %s", name);
    }
    if (search)
        tf_inlined_search_finish(search);
    return true;
}
