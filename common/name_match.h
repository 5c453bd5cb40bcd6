/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether what a user typed names a function. docs/selecting.md has the rules. */
#ifndef COMMON_NAME_MATCH_H
#define COMMON_NAME_MATCH_H

#include <stdbool.h>

/* `raw` is the symbol as in the file, and `full` is that demangled. */
bool tr_name_answers_to(const char *raw, const char *full, const char *name);

#endif
