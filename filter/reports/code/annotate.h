/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two forms of --annotate. */
#ifndef FILTER_REPORTS_CODE_ANNOTATE_H
#define FILTER_REPORTS_CODE_ANNOTATE_H

#include "line_costs.h"

/* What --annotate lists under one heading: a function, or a label's code. */
struct tf_subject {
    char *name;
    GArray *extents; /* struct tf_extent; at least one */
};

/* A new array of struct tf_subject, which may be empty. NULL on failure. */
GArray *tf_find_subjects(tf_code_map *map, const char *name, GError **error);
/* Adds the names of all functions, for `names` to free. */
void tf_list_function_names(tf_code_map *map, GPtrArray *names);
/* Here and below, `costs` has TF_COSTS_INSNS, or is NULL. */
void tf_annotate_functions(tf_code_map *map, const GArray *subjects, const tf_costs *costs,
                           const struct tf_output *output);

/* As tf_coverage_new(), for the files so named. Adds the names of all there are to `names`. */
GArray *tf_find_files(tf_code_map *map, const char *name, GPtrArray *names);
void tf_annotate_files(tf_code_map *map, const GArray *files, const char *name,
                       const tf_costs *costs, const struct tf_output *output);

/* The line above a listing, in the text format. */
void tf_annotate_heading(const tf_code_map *map, const char *title, uint64_t instructions,
                         FILE *out);
/* For the caller to free: "taken 9 of 10 (90.0%)". */
char *tf_describe_taken(uint64_t taken, uint64_t count);

#endif
