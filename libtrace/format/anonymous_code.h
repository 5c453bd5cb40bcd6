/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Code with no file behind it is named after it ran, so its symbols are matched by address. */
#ifndef LIBTRACE_FORMAT_ANONYMOUS_CODE_H
#define LIBTRACE_FORMAT_ANONYMOUS_CODE_H

#include "tables.h"

/* A new index of the instructions that have neither module nor symbol, by pid or across all. */
struct tr_array *tr_anonymous_code_index(const struct tr_tables *tables, bool by_pid);
bool tr_anonymous_code_is_covered(const struct tr_array *index, const struct tr_symbol *symbol);
/* Gives those instructions their symbols. Where extents overlap, the later symbol wins. */
void tr_anonymous_code_name(struct tr_tables *tables);

#endif
