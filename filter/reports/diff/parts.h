/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between the files that make a diff. `old` and `new` are summaries unless they are profiles. */
#ifndef FILTER_REPORTS_DIFF_PARTS_H
#define FILTER_REPORTS_DIFF_PARTS_H

#include "diff.h"

#define TF_PERCENT_SCALE 1000000

struct tf_diff_settings {
    char *limit_text; /* NULL without --fail-above */
    bool limit_is_relative;
    uint64_t limit; /* instructions, or a percentage times TF_PERCENT_SCALE */
    bool force;
};

const struct tf_diff_settings *tf_diff_settings(const struct tf_options *options);

/* OLD's summary, or NULL on failure. If OLD is a trace, `*profile` is then the caller's to free. */
json_t *tf_baseline_open(const struct tf_options *options, tf_profile **profile, GError **error);

/* Whether it counts inlined copies that the other cannot know of. */
bool tf_diff_has_more_inlining(const json_t *summary, const json_t *other);
/* These add char *: what makes the comparison meaningless, and what only merits a warning. */
void tf_diff_objections(const json_t *old, const json_t *new, GPtrArray *objections);
void tf_diff_warnings(const json_t *old, const json_t *new, GPtrArray *found);

/* New arrays of rows. The first is NULL on failure. */
json_t *tf_diff_functions(const tf_profile *old, const tf_profile *new, GError **error);
json_t *tf_diff_inputs(const json_t *old, const json_t *new);

/* A new object with old, new, change and percent. */
json_t *tf_diff_change(json_int_t old, json_int_t new);

#endif
