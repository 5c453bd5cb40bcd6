/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each turns options into one part of a profile's selection. */
#ifndef FILTER_SELECT_SELECT_H
#define FILTER_SELECT_SELECT_H

#include "filter/profile/profile.h"

/* The argument of --from or --to. */
struct tr_landmark {
    char *place;         /* NULL when not given */
    uint64_t occurrence; /* from 1; 0 when not given */
};

/* The lists hold char *. */
bool tr_select_functions(tr_profile *profile, const GPtrArray *names, GError **error);
bool tr_select_modules(tr_profile *profile, const GPtrArray *names, GError **error);
bool tr_select_ranges(tr_profile *profile, const GPtrArray *ranges, GError **error);
/* Narrows the selection's windows, which must exist. */
bool tr_select_between(tr_profile *profile, const struct tr_landmark *from,
                       const struct tr_landmark *to, GError **error);

/* Whether `name` is the symbol's: as in the file, demangled, or that without its trimmings. */
bool tr_symbol_answers_to(const tr_profile *profile, uint32_t symbol, const char *name);
/* The same, for a symbol as in the file and demangled. */
bool tr_name_answers_to(const char *raw, const char *full, const char *name);
/* As tr_suggest(), among the trace's symbols. */
char *tr_suggest_symbol(const tr_profile *profile, const char *name, bool owners_only);
/* By module, for the caller to free: whether a process ran it as its program. */
bool *tr_find_programs(const struct tr_tables *tables);

#endif
