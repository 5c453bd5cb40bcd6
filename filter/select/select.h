/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each turns options into one part of a profile's selection. */
#ifndef FILTER_SELECT_SELECT_H
#define FILTER_SELECT_SELECT_H

#include "common/name_match.h"
#include "filter/profile/profile.h"

/* The argument of --from or --to. */
struct tf_place {
    char *text;          /* NULL when not given */
    uint64_t occurrence; /* from 1; 0 when not given. If `text` is a file, this is its line. */
};

bool tf_selects_functions(const struct tf_options *options);

/* The lists hold char *. */
bool tf_select_functions(tf_profile *profile, const GPtrArray *names, bool with_inlined,
                         GError **error);
bool tf_select_modules(tf_profile *profile, const GPtrArray *names, GError **error);
bool tf_select_ranges(tf_profile *profile, const GPtrArray *ranges, GError **error);
/* Narrows the selection's windows, which must exist. */
bool tf_select_between(tf_profile *profile, const struct tf_place *from, const struct tf_place *to,
                       GError **error);

/* Adds the instructions, as uint32_t, at which a line of a file starts, among those that `ran`. */
bool tf_find_line(const tf_profile *profile, const struct tf_counts *ran, const char *name,
                  uint32_t number, GArray *found, GError **error);

/* Whether `name` is the symbol's: as in the file or demangled, whole, in part or a pattern. */
bool tf_symbol_answers_to(const tf_profile *profile, uint32_t symbol, const char *name);
/* As tf_suggest(), among the trace's symbols. */
char *tf_suggest_symbol(const tf_profile *profile, const char *name, bool owners_only);
/* By module, for the caller to free: whether a process ran it as its program. */
bool *tf_find_programs(const struct tr_tables *tables);
/* For the caller to free: what the old side of a diff calls this function. Elsewhere, the same. */
char *tf_former_name(const tf_profile *profile, const char *name);

#endif
