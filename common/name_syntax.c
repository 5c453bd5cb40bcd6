/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "name_syntax.h"

#include <string.h>

static bool follows_word(const char *name, const char *at, const char *word)
{
    size_t length = strlen(word), before = at - name;
    return before >= length && memcmp(at - length, word, length) == 0 &&
           (before == length || !tr_is_word_char(*(at - length - 1)));
}

size_t tr_name_operator_length(const char *name, const char *at)
{
    /* The longer first. Those left out are one byte that is no bracket and no star. */
    static const char *const symbols[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=",
                                           "->",  "()",  "[]",  "*=",  "<",  ">",  "*" };
    if (at == name || at[-1] != 'r' || !follows_word(name, at, "operator"))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++)
        if (g_str_has_prefix(at, symbols[i]))
            return strlen(symbols[i]);
    return 0;
}

/* Only its own kind counts, since an expression in there may compare with < and >. */
static const char *after_closer(const char *at)
{
    char opener = *at, closer = strchr("()[]{}", opener)[1];
    for (size_t depth = 0; *at; at++)
        if ((depth += (*at == opener) - (*at == closer)) == 0)
            return at + 1;
    return at;
}

/* An expression among template arguments is written as in "(N)<(3)". */
static size_t comparison_length(const char *name, const char *at)
{
    size_t length = strspn(at, "<=");
    return at > name && at[-1] == ')' && at[length] == '(' ? length : 0;
}

const char *tr_name_item_end(const char *name, const char *at)
{
    size_t depth = 0;
    do {
        size_t length = tr_name_operator_length(name, at);
        if (length || (depth && (length = comparison_length(name, at)))) {
            at += length;
        } else if (*at == '(' || *at == '[' || *at == '{') {
            at = after_closer(at);
        } else if (at[0] == '-' && at[1] == '>') {
            at += 2;
        } else {
            depth += (*at == '<') - (depth && *at == '>');
            at++;
        }
    } while (depth && *at);
    return at;
}

bool tr_name_opens_arguments(const char *name, const char *at)
{
    if (at == name || tr_name_operator_length(name, at))
        return false;
    switch (*at) {
    case '<':
        return at[-1] != '<' && at[-1] != '&' &&
               (at[-1] != ' ' || follows_word(name, at, "operator< ") ||
                follows_word(name, at, "operator<< "));
    case '(':
        return !strchr(" .:", at[-1]);
    case '[': /* an ABI tag, or Go's type arguments */
        return tr_is_word_char(at[-1]);
    default:
        return false;
    }
}

const char *tr_name_start(const char *name)
{
    const char *start = name;
    for (const char *at = name; *at; at = tr_name_item_end(name, at)) {
        if ((!tr_is_word_char(*at) && follows_word(name, at, "operator")) ||
            (*at == '(' && tr_name_opens_arguments(name, at) &&
             !follows_word(name, at, "decltype")))
            break;
        if (*at == ' ')
            start = at + 1;
    }
    return start;
}

char *tr_name_unqualified(const char *name)
{
    const char *start = tr_name_start(name), *end;
    for (const char *at = start; *at; at = tr_name_item_end(name, at))
        if (g_str_has_prefix(at, "::") && at[2] != '<')
            start = at + 2;
    for (end = start + (*start == '~'); tr_is_word_char(*end); end++)
        continue;
    return g_strndup(start, end - start);
}

/* GCC and LLVM split off .cold, BOLT .warm too, and -fbasic-block-sections makes the others. */
const char *tr_fragment_suffix(const char *name)
{
    static const char *const suffixes[] = { ".cold", ".warm", ".__part", ".eh" };
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        const char *suffix = g_strrstr(name, suffixes[i]);
        const char *rest = suffix ? suffix + strlen(suffixes[i]) : NULL;
        if (rest && !rest[strspn(rest, ".0123456789")])
            return suffix;
    }
    return NULL;
}
