/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "common/number.h"
#include "filter/base/suggest.h"
#include "select.h"

/* What may follow a name: parameters, template arguments, a tag, a clone's suffix, a version. */
static bool is_name_suffix(const char *rest)
{
    static const char *const starts[] = {
        "(", "<", "[abi:", "@", ".part.", ".isra.", ".llvm.", ".cold", ".lto_priv.", ".constprop."
    };
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(rest, starts[i]))
            return true;
    return !*rest;
}

/* The next character outside all brackets that is one of `stops`, or the end. */
static const char *next_outside_brackets(const char *text, const char *stops)
{
    for (int depth = 0; *text && (depth > 0 || !strchr(stops, *text)); text++)
        depth += (strchr("<({", *text) != NULL) - (strchr(">)}", *text) != NULL);
    return text;
}

/* Whether `full` is `name` with a suffix at most. "A" must not match "A<int>::f" or a lambda. */
static bool opens(const char *full, const char *name)
{
    if (!g_str_has_prefix(full, name))
        return false;
    const char *rest = full + strlen(name);
    return is_name_suffix(rest) && !g_str_has_prefix(next_outside_brackets(rest, ":"), "::");
}

bool tf_name_answers_to(const char *raw, const char *full, const char *name)
{
    if (opens(raw, name) || opens(full, name))
        return true;
    if (g_str_equal(raw, full))
        return false;
    /* A template's name follows its return type. */
    for (const char *at = full; *(at = next_outside_brackets(at, " "));)
        if (opens(++at, name))
            return true;
    return false;
}

bool tf_symbol_answers_to(const tf_profile *profile, uint32_t symbol, const char *name)
{
    return tf_name_answers_to(tr_symbol_at(profile->tables, symbol)->name,
                              tf_names_symbol(profile->names, symbol), name);
}

char *tf_suggest_symbol(const tf_profile *profile, const char *name, bool owners_only)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t symbol = 0; symbol < profile->tables->symbols->len; symbol++)
        if (!owners_only || tr_symbol_at(profile->tables, symbol)->owner == TR_NONE)
            g_ptr_array_add(names, (char *)tf_names_symbol(profile->names, symbol));
    return tf_suggest(name, names);
}

/* By symbol: whether it, or another name for its address, answers to `name`. */
static bool *find_symbols(const tf_profile *profile, const char *name)
{
    const struct tr_tables *tables = profile->tables;
    bool *named = g_new0(bool, tables->symbols->len);
    for (uint32_t number = 0; number < tables->symbols->len; number++) {
        const struct tr_symbol *symbol = tr_symbol_at(tables, number);
        uint32_t owner = symbol->owner == TR_NONE ? number : symbol->owner;
        if (tr_symbol_at(tables, owner)->address == symbol->address)
            named[owner] |= tf_symbol_answers_to(profile, number, name);
    }
    return named;
}

static bool want_symbols(tf_profile *profile, const bool *named, bool stubs)
{
    bool found = false;
    for (uint32_t number = 0; number < profile->functions->list->len; number++) {
        const struct tf_function *function = tf_function_at(profile->functions, number);
        if (function->symbol != TR_NONE && named[function->symbol] && function->is_stub == stubs)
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

/* A PLT stub stands for its function only where the function itself is unlogged. */
static bool want(tf_profile *profile, const char *name, GError **error)
{
    g_autofree bool *named = find_symbols(profile, name);
    if (want_symbols(profile, named, false) || want_symbols(profile, named, true) ||
        want_nameless(profile, name))
        return true;
    g_autofree char *near = tf_suggest_symbol(profile, name, true);
    return tf_fail(error, "no function named '%s' ran%s", name,
                   *near ? near
                         : "; it may be inlined, unlogged or stripped: see --report functions");
}

bool tf_select_functions(tf_profile *profile, const GPtrArray *names, GError **error)
{
    profile->selection.wanted = g_new0(bool, profile->functions->limit);
    for (guint i = 0; i < names->len; i++) {
        if (!want(profile, names->pdata[i], error))
            return false;
        tf_selection_describe(&profile->selection, "--function %s", (char *)names->pdata[i]);
    }
    return true;
}
