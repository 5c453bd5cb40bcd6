/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "name_match.h"

#include <string.h>

#include "name_syntax.h"

/* In a pattern: any text, and all that one pair of brackets holds. */
#define WILDCARD '\1'
#define FOLDED '\2'

struct match {
    const char *name, *pattern;
    /* By a wildcard's offset in the pattern: where in the name it has failed from, or NULL. */
    const char **failures;
};

/* In brackets a star is a pointer's, unless it stands alone, ends a path or ends the pattern. */
static bool is_wildcard_in_brackets(const char *typed, const char *star)
{
    const char *before = star - 1;
    while (*before == ' ')
        before--;
    if (*before == '(' && before > typed && before[-1] == ' ')
        return false;
    bool is_trait = star - typed > 4 && g_str_has_prefix(star - 4, " as ");
    return !star[1] || is_trait ||
           (strchr("<(,:", *before) && (strchr(">),", star[1]) || g_str_has_prefix(star, "* as ")));
}

/* Not in a return type, in "operator char*", or in V8's "JS:*name". */
static bool is_wildcard_outside(const char *typed, const char *star)
{
    bool follows_colon = star - typed > 1 && star[-1] == ':' && star[-2] != ':';
    return (star == typed || star[strspn(star, "*&")] != ' ') &&
           !g_strstr_len(typed, star - typed, "operator ") && !(follows_colon && star[1]);
}

static bool is_folded(const char *typed, const char *at)
{
    return at > typed && strchr("<([", at[-1]) && g_str_has_prefix(at, TR_ELLIPSIS) &&
           at[strlen(TR_ELLIPSIS)] && strchr(">)]", at[strlen(TR_ELLIPSIS)]);
}

static char *make_pattern(const char *typed)
{
    GString *pattern = g_string_new(NULL);
    const char *item = typed, *item_end = typed;
    for (const char *at = typed; *at;) {
        if (at >= item_end)
            item_end = tr_name_item_end(typed, item = at);
        size_t length = tr_name_operator_length(typed, at);
        if (length) {
            g_string_append_len(pattern, at, (gssize)length);
        } else if (is_folded(typed, at) || (at == typed && g_str_has_prefix(at, TR_ELLIPSIS))) {
            g_string_append_c(pattern, at == typed ? WILDCARD : FOLDED);
            length = strlen(TR_ELLIPSIS);
        } else {
            bool is_wild = *at == '*' && (at > item ? is_wildcard_in_brackets(typed, at)
                                                    : is_wildcard_outside(typed, at));
            g_string_append_c(pattern, is_wild ? WILDCARD : *at);
        }
        at += MAX(length, 1);
    }
    return g_string_free(pattern, FALSE);
}

static bool opens_turbofish(const char *at)
{
    return at[0] == ':' && at[1] == ':' && at[2] == '<';
}

/* What may follow a name: arguments, a clone's suffix, a version. Not a lambda that is in it. */
static bool is_suffix(const char *name, const char *rest)
{
    static const char *const starts[] = { "@",      " [clone ", ".part.",     ".isra.",
                                          ".llvm.", ".cold",    ".lto_priv.", ".constprop." };
    /* Go's "T[int].f" is a method of T. */
    if (*rest == '[' && *tr_name_item_end(name, rest) == '.')
        return false;
    bool fits = !*rest || opens_turbofish(rest) ||
                tr_name_opens_arguments(name, rest + (*rest == ' ' && rest[1]));
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
        fits |= g_str_has_prefix(rest, starts[i]);
    for (; fits && *rest; rest = tr_name_item_end(name, rest))
        fits = !strchr(">)]}", *rest) && (!g_str_has_prefix(rest, "::") || opens_turbofish(rest));
    return fits;
}

/* Past a part of the name that the pattern leaves out here; NULL if there is none. */
static const char *skip_omitted(const char *name, const char *at, const char *pattern)
{
    if (opens_turbofish(at) && !opens_turbofish(pattern) && !g_str_equal(pattern, "::"))
        return *pattern == '<' ? at + 2 : tr_name_item_end(name, at + 2);
    if (*at == *pattern)
        return NULL;
    if (g_str_has_prefix(at, TR_ANONYMOUS_NAMESPACE))
        return at + strlen(TR_ANONYMOUS_NAMESPACE);
    if (*at && tr_name_opens_arguments(name, at))
        return tr_name_item_end(name, at);
    bool parts_words = at > name && *at && tr_is_word_char(at[-1]) && tr_is_word_char(at[1]);
    return *at == ' ' && !parts_words ? at + 1 : NULL;
}

static bool fits_from(const struct match *match, const char *at, const char *pattern);

/* Each place is tried once, or a pattern with many wildcards would take exponential time. */
static bool fits_after_wildcard(const struct match *match, const char *start, const char *wildcard)
{
    const char **failure = &match->failures[wildcard - match->pattern];
    const char *end = *failure ? *failure : start + strlen(start) + 1;
    char next = wildcard[1];
    for (const char *at = start; at < end; at++)
        if ((*at == next || next == WILDCARD) && fits_from(match, at, wildcard + 1))
            return true;
    *failure = MIN(start, end);
    return false;
}

static bool fits_from(const struct match *match, const char *at, const char *pattern)
{
    const char *name = match->name;
    while (*pattern && *pattern != WILDCARD) {
        const char *next = skip_omitted(name, at, pattern);
        size_t length = MAX(tr_name_operator_length(name, at), 1);
        if (next) {
            at = next;
        } else if (pattern[1] == FOLDED && pattern[2] && *at == *pattern) {
            at = tr_name_item_end(name, at);
            pattern += 3;
        } else if (strncmp(at, pattern, length) == 0) {
            at += length;
            pattern += length;
        } else if (*pattern == ' ' && at > name &&
                   !(tr_is_word_char(at[-1]) && tr_is_word_char(pattern[1]))) {
            pattern++;
        } else {
            return false;
        }
    }
    return *pattern ? fits_after_wildcard(match, at, pattern) : is_suffix(name, at);
}

static bool fits(const char *name, const char *pattern)
{
    g_autofree const char **failures = g_new0(const char *, strlen(pattern) + 1);
    return fits_from(&(struct match){ name, pattern, failures }, name, pattern);
}

/* Rust's "<Type as Trait>::f" is also "Type::f" and, to what is no pattern, "Trait::f". */
static bool fits_method(const char *name, const char *pattern)
{
    const char *rest = tr_name_item_end(name, name), *as = name + 1;
    if (!g_str_has_prefix(rest, "::"))
        return false;
    while (as < rest - 1 && !g_str_has_prefix(as, " as "))
        as = tr_name_item_end(name, as);
    g_autofree char *by_type = g_strdup_printf("%.*s%s", (int)(as - name - 1), name + 1, rest);
    if (fits(by_type, pattern))
        return true;
    if (as >= rest - 1 || strchr(pattern, WILDCARD))
        return false;
    const char *trait = as + strlen(" as ");
    g_autofree char *by_trait = g_strdup_printf("%.*s%s", (int)(rest - 1 - trait), trait, rest);
    return fits(by_trait, pattern);
}

/* "std::*" must not take every template that returns a std::string. */
static bool fits_demangled(const char *name, const char *pattern)
{
    return fits(tr_name_start(name), pattern) ||
           (tr_name_start(pattern) != pattern && fits(name, pattern)) ||
           (*name == '<' && fits_method(name, pattern));
}

bool tr_name_answers_to(const char *raw, const char *full, const char *name)
{
    if (g_str_equal(raw, name) || g_str_equal(full, name))
        return true;
    g_autofree char *made = strpbrk(name, "*.") ? make_pattern(name) : NULL;
    const char *pattern = made ? made : name;
    if (g_str_equal(raw, full))
        return fits(raw, pattern);
    return fits_demangled(full, pattern) || (strncmp(raw, name, 2) == 0 && fits(raw, pattern));
}
