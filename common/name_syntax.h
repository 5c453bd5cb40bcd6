/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a demangled C++ or Rust name. In each function, `at` points into `name`. */
#ifndef COMMON_NAME_SYNTAX_H
#define COMMON_NAME_SYNTAX_H

#include <glib.h>
#include <stdbool.h>

#define TR_ANONYMOUS_NAMESPACE "(anonymous namespace)::"
/* Stands for what was folded away. */
#define TR_ELLIPSIS "..."

static inline bool tr_is_word_char(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

static inline bool tr_name_is_mangled(const char *name)
{
    return g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R");
}

/* The length of the symbol at `at` if it is an operator's name, as in "operator<<"; else 0. */
size_t tr_name_operator_length(const char *name, const char *at);
/* The end of the item at `at`: an operator's symbol, brackets with their contents, or one byte. */
const char *tr_name_item_end(const char *name, const char *at);
/* Whether brackets open here that hold what a name takes: parameters or template arguments. */
bool tr_name_opens_arguments(const char *name, const char *at);
/* Where the function's qualified name starts: after a return type, or words such as "thunk to". */
const char *tr_name_start(const char *name);
/* For the caller to free: the function's own name, without scopes or arguments. */
char *tr_name_unqualified(const char *name);
/* Where the likes of ".cold" or ".cold.2" end the name of a function's fragment. Else NULL. */
const char *tr_fragment_suffix(const char *name);

#endif
