/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which names of the old run and of the new mean the same thing. docs/explaining.md has the rules.
 */
#ifndef FILTER_REPORTS_DIFF_PAIRING_H
#define FILTER_REPORTS_DIFF_PAIRING_H

#include "filter/base/renames.h"

typedef struct tf_pairing tf_pairing;

/* Borrows `renames`, which may be NULL. Names that are not `of_code` pair only by them. */
tf_pairing *tf_pairing_new(GArray *renames, bool of_code);
void tf_pairing_free(tf_pairing *pairing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_pairing, tf_pairing_free)

void tf_pairing_add(tf_pairing *pairing, enum tf_side side, const char *name);
/*
 * Once all are added: the name of the row that this one belongs to, which is the new side's where
 * it has one. It lasts as the pairing does.
 */
const char *tf_pairing_row(tf_pairing *pairing, enum tf_side side, const char *name);

/* For the caller to free: a function's name without the suffix of a clone, or Rust's hash. */
char *tf_function_stem(const char *name);

#endif
