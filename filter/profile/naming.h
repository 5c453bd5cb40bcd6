/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives a profile its names, and tells the user where they fall short. */
#ifndef FILTER_PROFILE_NAMING_H
#define FILTER_PROFILE_NAMING_H

#include "profile.h"

/* Fills in `file_search`, `debug_names`, `names` and `functions`. Fails if --elf cannot be read. */
bool tf_naming_start(tf_profile *profile, GError **error);
/* Whether --elf names a file that belongs to no module. */
bool tf_naming_ignores_elf_option(const tf_profile *profile);
/* For a selection that failed: adds that to the message, if it may be the cause. Is false. */
bool tf_naming_fail(const tf_profile *profile, GError **error);
/* Once the selection is known: warns where an IFUNC makes --function select too much or little. */
void tf_naming_warn_of_ifuncs(tf_profile *profile);

/* Instructions in nameless code, by module as tf_first_module() gives it; then in no module. */
uint64_t *tf_nameless_costs_new(const tf_profile *profile);
void tf_nameless_costs_add(const tf_profile *profile, uint64_t *costs, uint32_t module,
                           uint64_t cost);
/* If much of `total` is nameless, says what would name it. */
void tf_nameless_costs_advise(const tf_profile *profile, const uint64_t *costs, uint64_t total);

/* For --diff: warns of each module whose debug file only `other` has. */
void tf_list_uneven_names(const tf_profile *profile, const tf_profile *other, const char *side,
                          GPtrArray *warnings);

#endif
