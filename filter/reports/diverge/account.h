/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What --diverge tells: first as JSON, from which the other formats are made. */
#ifndef FILTER_REPORTS_DIVERGE_ACCOUNT_H
#define FILTER_REPORTS_DIVERGE_ACCOUNT_H

#include "filter/print/table.h"
#include "search.h"

extern const char *const tf_side_names[TF_NSIDES];

/* A new object, with the keys that docs/diverge.md lists, less `warnings`. NULL on failure. */
json_t *tf_divergence_describe(const tf_sides *sides, const struct tf_divergence *divergence,
                               GPtrArray *warnings, GError **error);
void tf_divergence_print(const json_t *account, const struct tf_output *output);

#endif
