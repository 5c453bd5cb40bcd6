/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Between the files that make a diff. A run is a summary that may also hold `suite` and
 * `benchmarks`. Runs are kept in objects by the name of their trace, which is "" outside a folder.
 * Arrays named `profiles`, `runs` or `sides` are by side.
 */
#ifndef FILTER_REPORTS_DIFF_PARTS_H
#define FILTER_REPORTS_DIFF_PARTS_H

#include "diff.h"
#include "filter/base/ranking.h"
#include "pairing.h"
#include "settings.h"

/* The name of the one benchmark of TF_OF_TOTALS. */
#define TF_WHOLE_RUN "total"
/* Among a saved benchmark's functions: the most that any of those left out cost. */
#define TF_UNSAVED_FUNCTIONS "(the next)"
/* Before a function's name: the unlogged code that it called, and the kernel's work for either. */
#define TF_UNLOGGED_UNDER "(unlogged) under "
#define TF_KERNEL_UNDER "(kernel) under "
#define TF_UNEVEN_ADDRESSES                                                                        \
    "only one side's caches see physical addresses (give --virtual, or record both alike)"

extern const char *const tf_side_words[TF_SIDES];
/* By metric: the key of a benchmark's functions, or of what they add. Ends with NULL. */
extern const char *const tf_function_lists[];

struct tf_benchmark {
    const json_t *counts; /* NULL when this side lacks it */
    const json_t *run;
};

/* A diff while it is made. */
struct tf_comparison {
    struct tf_diff *diff;
    struct tf_diff_settings *settings;
    json_t *saved;                 /* the runs of a baseline, or NULL */
    json_t *pairs;                 /* by trace: an object with the runs `old` and `new` */
    json_t *objections, *warnings; /* notes */
};

/* baseline.c: OLD's runs, or NULL on failure. If OLD is a trace there are none, and `*profile` is
 * the caller's. */
json_t *tf_baseline_open(const struct tf_options *options, tf_profile **profile, GError **error);

/* save.c: the measured runs of a trace or a folder. NULL on failure. */
json_t *tf_runs_of(const tf_profile *profile, GError **error);
tf_report_writer tf_export_baseline, tf_export_bencher;

/* folder.c: the paths of its traces by their names. NULL on failure. */
GTree *tf_folder_traces(const char *folder, const struct tf_options *options, GError **error);
json_t *tf_trace_name(const char *file_name);

/* run.c. Gives each side that has a profile its summary, counted as the other side's was. */
bool tf_runs_summarize(json_t **runs, tf_profile *const *profiles, GError **error);
bool tf_run_measure(json_t *run, tf_profile *profile, enum tf_suite_kind kind, GError **error);
/* NULL unless it has some of this kind. */
json_t *tf_run_benchmarks(const json_t *run, enum tf_suite_kind kind);
/* Fails if a name of --function was found in no trace, and is in none of `old_runs`. */
bool tf_runs_check_functions(const struct tf_options *options, json_t *old_runs, GError **error);

/* New objects of benchmarks by name, or NULL on failure. */
json_t *tf_measure_regions(tf_profile *profile, GError **error);
json_t *tf_measure_functions(tf_profile *profile, GError **error);

/* metric.c. `counts` is a benchmark of `run`, or the run itself. Counts are -1 where unknown. */
json_int_t tf_count_at(const json_t *object, const char *key);
json_int_t tf_metric_value(enum tf_metric metric, const json_t *counts, const json_t *run);
/* Whether --mode has put the kernel's instructions in the total. */
bool tf_total_holds_kernel(const json_t *run);
bool tf_metric_check(enum tf_metric metric, const json_t *counts, const json_t *run,
                     enum tf_side side, GError **error);
const char *tf_metric_noun(enum tf_metric metric);
/* Its key among a result's totals, and that row. */
const char *tf_metric_key(enum tf_metric metric);
json_t *tf_metric_row(const json_t *result, enum tf_metric metric);

/* checks.c. Whether it counts inlined copies that the other cannot know of. */
bool tf_diff_has_more_inlining(const json_t *summary, const json_t *other);
/* These add char *: what makes the comparison meaningless, and what only merits a warning. */
void tf_diff_objections(const json_t *old, const json_t *new, GPtrArray *objections);
void tf_diff_object_to_run(enum tf_side which, const json_t *summary, GPtrArray *objections);
void tf_diff_warnings(const json_t *old, const json_t *new, enum tf_metric metric,
                      GPtrArray *found);
void tf_diff_pass_on_warnings(enum tf_side side, const json_t *summary, bool told_of_children,
                              GPtrArray *found);

/* hidden_work.c. Adds char *: what moved that the metric does not show. */
void tf_diff_warn_of_hidden_work(const struct tf_benchmark *sides, enum tf_metric metric,
                                 GPtrArray *found);

/* notes.c. `subject` is a trace or a benchmark, or "". The first empties `texts`. */
void tf_notes_take(json_t *notes, const char *subject, GPtrArray *texts);
void tf_notes_add(json_t *notes, const char *subject, const char *format, ...) G_GNUC_PRINTF(3, 4);
void tf_notes_list(json_t *notes, GPtrArray *texts);

/* suite.c: adds `suite` and `benchmarks` to the result. */
bool tf_diff_add_suite(struct tf_comparison *comparison, GError **error);
/* For the caller to free. */
char *tf_benchmark_name(const char *trace, const char *benchmark, enum tf_suite_kind kind);
/* Fills `pairs`, by row, with the keys that are `old` and `new` in two objects. */
bool tf_diff_pair_keys(tf_pairing *pairing, json_t *const *objects, json_t *pairs, GError **error);

/* functions.c: new arrays of rows. The first is NULL on failure, the second null if unknown. */
json_t *tf_diff_functions(tf_profile *const *profiles, GError **error);
json_t *tf_diff_explain(const struct tf_diff_settings *settings, const struct tf_benchmark *sides);

/* changes.c. A new object with old, new, change and percent. */
json_t *tf_diff_change(json_int_t old, json_int_t new);
/* For the caller to free: "from 100 to 150 (+50, +50.00%)". Both are counts. */
char *tf_diff_describe_change(json_int_t before, json_int_t after);
/* Adds one for each of `keys` that both have. They end with NULL. */
void tf_diff_add_totals(json_t *totals, const json_t *old, const json_t *new,
                        const char *const *keys);
void tf_diff_add_to(json_t *object, const char *key, json_int_t amount);
/* New arrays of rows. */
json_t *tf_diff_inputs(const json_t *old, const json_t *new);
json_t *tf_diff_ranked(const json_t *rows, const GArray *ranking);

/* gate.c. For the caller to free: "grew by 20 (2.00%)". */
char *tf_diff_describe_growth(const json_t *row);

#endif
