/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "dwarf_name.h"

#include <dwarf.h>
#include <glib.h>
#include <inttypes.h>

#include "common/name_syntax.h"

/* Damaged DWARF may refer in a circle. */
#define MAX_REFERENCES 16
#define MAX_SCOPES 64

Dwarf_Die tf_dwarf_declaration(Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die next;
    for (int i = 0; i < MAX_REFERENCES; i++, die = next)
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &attribute) &&
             !dwarf_attr(&die, DW_AT_specification, &attribute)) ||
            !dwarf_formref_die(&attribute, &next))
            break;
    return die;
}

/* A DIE has no link to its parent, but children follow it in the file, and in order. */
static bool descend_towards(Dwarf_Die *scope, Dwarf_Off target)
{
    Dwarf_Die next;
    if (dwarf_child(scope, scope) != 0)
        return false;
    while (dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= target)
        *scope = next;
    return dwarf_dieoffset(scope) < target;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

/* Only its place tells one of GCC's lambdas from the next. */
static void append_unnamed_type(GString *text, Dwarf_Die type, Dwarf_Off target)
{
    Dwarf_Die member = type;
    descend_towards(&member, target);
    const char *name = dwarf_diename(&member);
    g_string_append_printf(text, "{%s at %" PRIu64 ":%" PRIu64 "}::",
                           name && g_str_has_prefix(name, "operator()") ? "lambda" : "type",
                           number_of(&type, DW_AT_decl_line), number_of(&type, DW_AT_decl_column));
}

static void append_scope(GString *text, Dwarf_Die *scope, Dwarf_Off target)
{
    const char *name = dwarf_diename(scope);
    if (name)
        g_string_append_printf(text, "%s::", name);
    else if (dwarf_tag(scope) == DW_TAG_namespace)
        g_string_append(text, TR_ANONYMOUS_NAMESPACE);
    else if (dwarf_tag(scope) != DW_TAG_lexical_block)
        append_unnamed_type(text, *scope, target);
}

/* GCC gives no mangled name to what is static, local or in an anonymous namespace. */
static char *qualify(Dwarf_Die *die, const char *name)
{
    GString *text = g_string_new(NULL);
    Dwarf_Die declaration = tf_dwarf_declaration(*die), scope;
    if (dwarf_diecu(&declaration, &scope, NULL, NULL))
        for (int i = 0; i < MAX_SCOPES && descend_towards(&scope, dwarf_dieoffset(&declaration));
             i++)
            append_scope(text, &scope, dwarf_dieoffset(&declaration));
    return g_string_free(g_string_append(text, name), FALSE);
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool is_cplusplus(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

char *tf_dwarf_function_name(Dwarf_Die *die, Dwarf_Die *unit, bool *is_bare)
{
    const char *linked = string_of(die, DW_AT_linkage_name), *name = string_of(die, DW_AT_name);
    linked = linked ? linked : string_of(die, DW_AT_MIPS_linkage_name);
    *is_bare = false;
    /* Other linkage names are aliases, such as glibc's __GI_strlen. */
    if (linked && (!name || tr_name_is_mangled(linked)))
        return g_strdup(linked);
    if (!name)
        return g_strdup("(inlined)");
    int language = dwarf_srclang(unit);
    char *whole = is_cplusplus(language) ? qualify(die, name) : g_strdup(name);
    *is_bare = (is_cplusplus(language) || language == DW_LANG_Rust) && g_str_equal(whole, name) &&
               !dwarf_hasattr_integrate(die, DW_AT_decl_line);
    return whole;
}
