/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The limits of --fail-above. */
#ifndef FILTER_REPORTS_DIFF_GATE_H
#define FILTER_REPORTS_DIFF_GATE_H

#include "settings.h"

struct tf_limit {
    char *pattern; /* NULL for the limit of all that have no other */
    char *text;
    bool is_relative;
    uint64_t amount; /* a count, or millionths of a percent */
    bool is_used;
};

/* Takes [NAME=]LIMIT. False if it is none. */
bool tf_limits_add(struct tf_diff_settings *settings, const char *text);
bool tf_limits_have_names(const struct tf_diff_settings *settings);
/* Both are NULL when there is none. `own_name` is the benchmark's without its trace's. */
const struct tf_limit *tf_limit_for(const struct tf_diff_settings *settings, const char *name,
                                    const char *own_name);
const struct tf_limit *tf_limit_of_all(const struct tf_diff_settings *settings);
/* Sets `limit` and `over_limit` in `row`, to null if `limit` is NULL. Returns the latter. */
bool tf_limit_apply(const struct tf_limit *limit, uint64_t old, uint64_t new, json_t *row);

#endif
