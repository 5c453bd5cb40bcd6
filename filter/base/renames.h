/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --rename: what something was called in the old run of a diff, and what in the new. */
#ifndef FILTER_BASE_RENAMES_H
#define FILTER_BASE_RENAMES_H

#include <glib.h>
#include <stdbool.h>

/* A regular expression: the inline namespaces in which libraries put their version. */
#define TF_VERSION_NAMESPACE "(?:v\\d[\\d_]*|_V\\d+|__(?:cxx|ndk)?\\d+|lts_[\\d_]+|json_abi\\w*)"

enum tf_side { TF_OLD, TF_NEW, TF_SIDES };

struct tf_rename {
    char *names[TF_SIDES];
    bool is_used;
};

/* An empty array of struct tf_rename. */
GArray *tf_renames_new(void);
/* False unless `text` is OLD=NEW. */
bool tf_renames_add(GArray *renames, const char *text);
/*
 * For the caller to free: `name` as side `to` has it. Whole words are replaced wherever they stand,
 * so a rename holds for overloads, clones and all in a namespace. `renames` may be NULL.
 */
char *tf_renamed(GArray *renames, const char *name, enum tf_side to);
/*
 * For the caller to free: `name` with "fmt::v9::" for "fmt::v12::" and the like, where that is the
 * only version of fmt among `names`.
 */
char *tf_in_version_of(const char *name, const GPtrArray *names);

#endif
