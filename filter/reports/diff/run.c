/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes runs: summaries that also hold their benchmarks. */
#include "common/name_match.h"
#include "common/text.h"
#include "filter/cost/shown.h"
#include "filter/reports/counts/summary.h"
#include "parts.h"
#include "tally.h"

const char *const tf_suite_words[TF_SUITE_KINDS] = { "totals", "regions", "functions" };
const char *const tf_side_words[TF_SIDES] = { "old", "new" };

static json_t *measure_total(tf_profile *profile, GError **error)
{
    g_autoptr(tf_tally) tally = tf_tally_new(profile);
    tally->open = tf_tally_with(tally, TF_EMPTY_SET, 0);
    if (!tf_tally_walk(tally, &profile->selection, error))
        return NULL;
    g_autoptr(json_t) measured = tf_tally_benchmarks(tally, 1);
    return json_pack("{s:O}", TF_WHOLE_RUN, json_array_get(measured, 0));
}

static void warn_of_low_cycles(tf_profile *profile, json_t *benchmarks)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *name;
    json_t *counts;
    json_object_foreach (benchmarks, name, counts)
        if (tf_is_much_unsimulated(tf_number_at(counts, "unsimulated"),
                                   tf_number_at(counts, "total")))
            g_ptr_array_add(names, (char *)name);
    g_autofree char *list = tr_first_few(names);
    if (names->len)
        g_ptr_array_add(
            profile->warnings,
            g_strdup_printf("the cycles of %s are too low, as unlogged code has no misses; %s",
                            list, tf_unlogged_advice(profile)));
}

bool tf_run_measure(json_t *run, tf_profile *profile, enum tf_suite_kind kind, GError **error)
{
    static json_t *(*const measures[TF_SUITE_KINDS])(
        tf_profile *, GError **) = { measure_total, tf_measure_regions, tf_measure_functions };
    json_t *benchmarks = measures[kind](profile, error);
    if (!benchmarks)
        return false;
    if (kind != TF_OF_TOTALS) {
        warn_of_low_cycles(profile, benchmarks);
        /* This drops the summary's warning of low cycles, which holds for the whole run. */
        json_object_set_new(run, "warnings", tf_cell_list(profile->warnings));
    }
    json_object_set_new(run, "suite", json_string(tf_suite_words[kind]));
    json_object_set_new(run, "benchmarks", benchmarks);
    return true;
}

json_t *tf_run_benchmarks(const json_t *run, enum tf_suite_kind kind)
{
    bool has_them = g_strcmp0(tf_text_at(run, "suite"), tf_suite_words[kind]) == 0;
    return has_them ? json_object_get(run, "benchmarks") : NULL;
}

/* Replaces the summary of a side that has inlined copies, when the other cannot know of any. */
static bool even_out_inlining(tf_profile *profile, json_t **summary, const json_t *other,
                              GError **error)
{
    if (!profile || !other || !tf_diff_has_more_inlining(*summary, other))
        return true;
    if (!tf_profile_drop_inlined_copies(profile, error))
        return false;
    g_ptr_array_add(
        profile->warnings,
        g_strdup("--function's inlined copies are left out, as the other side was counted "
                 "without them; to compare them too, save its summary while its build is there"));
    json_decref(*summary);
    return (*summary = tf_summary_new(profile, error)) != NULL;
}

bool tf_runs_summarize(json_t **runs, tf_profile *const *profiles, GError **error)
{
    for (int side = 0; side < TF_SIDES; side++)
        if (profiles[side] && !(runs[side] = tf_summary_new(profiles[side], error)))
            return false;
    return even_out_inlining(profiles[TF_NEW], &runs[TF_NEW], runs[TF_OLD], error) &&
           even_out_inlining(profiles[TF_OLD], &runs[TF_OLD], runs[TF_NEW], error);
}

static bool has_function(json_t *runs, const char *typed)
{
    const char *trace, *name;
    json_t *run, *benchmark;
    json_object_foreach (runs, trace, run)
        json_object_foreach (tf_run_benchmarks(run, TF_OF_FUNCTIONS), name, benchmark)
            if (tr_name_answers_to(name, name, typed))
                return true;
    return false;
}

bool tf_runs_check_functions(const struct tf_options *options, json_t *old_runs, GError **error)
{
    const char *typed;
    json_t *was_found;
    json_object_foreach (options->found_functions, typed, was_found)
        if (!json_is_true(was_found) && !has_function(old_runs, typed))
            return tf_fail(error,
                           "no function named '%s' ran; it may be inlined, unlogged or stripped: "
                           "see --report functions, and build with -g",
                           typed);
    return true;
}
