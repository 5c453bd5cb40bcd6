/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compares two runs, or all those of two folders. */
#include "filter/profile/naming.h"
#include "gate.h"
#include "tables.h"

static bool is_bare(const json_t *run)
{
    return json_is_true(json_object_get(run, "is_bare"));
}

/* A run that has no partner may become the next baseline, so it is checked too. */
static void check_runs(struct tf_comparison *comparison, const char *trace, json_t *const *runs,
                       tf_profile *const *profiles)
{
    const json_t *old = runs[TF_OLD], *new = runs[TF_NEW];
    g_autoptr(GPtrArray) objections = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    if (is_bare(old))
        g_ptr_array_add(warnings, g_strdup("the old rows do not say how they were recorded, so "
                                           "that is not checked; --export baseline saves it"));
    if (old && new && !is_bare(old)) {
        tf_diff_objections(old, new, objections);
        tf_diff_warnings(old, new, comparison->settings->metric, warnings);
    } else if (new) {
        tf_diff_object_to_run(TF_NEW, new, objections);
        tf_diff_pass_on_warnings(TF_NEW, new, false, warnings);
    }
    for (int side = 0; profiles[TF_OLD] && profiles[TF_NEW] && side < TF_SIDES; side++)
        tf_list_uneven_names(profiles[side], profiles[!side], tf_side_words[side], warnings);
    tf_notes_take(comparison->objections, trace, objections);
    tf_notes_take(comparison->warnings, trace, warnings);
}

static bool check_saved(const struct tf_comparison *comparison, const json_t *saved, GError **error)
{
    enum tf_suite_kind kind = comparison->settings->kind;
    const char *word = tf_suite_words[kind];
    if (kind == TF_OF_TOTALS && !tf_run_benchmarks(saved, kind) && tf_text_at(saved, "suite"))
        tf_notes_add(comparison->warnings, "",
                     "only totals are compared, though the baseline holds %s; --report %s "
                     "compares each",
                     tf_text_at(saved, "suite"), tf_text_at(saved, "suite"));
    return kind == TF_OF_TOTALS || tf_run_benchmarks(saved, kind) ||
           tf_fail(error, "%s holds no %s; save them with --report %s --export baseline",
                   tf_input_name(comparison->diff->old_options.old_path), word, word);
}

/* A side has a profile, or is `saved`, or is missing. */
static bool add_pair(struct tf_comparison *comparison, const char *trace,
                     tf_profile *const *profiles, json_t *saved, bool measures, GError **error)
{
    json_t *runs[TF_SIDES] = { json_incref(saved) };
    bool done = (!saved || check_saved(comparison, saved, error)) &&
                tf_runs_summarize(runs, profiles, error);
    for (int side = 0; done && measures && side < TF_SIDES; side++)
        done = !profiles[side] ||
               tf_run_measure(runs[side], profiles[side], comparison->settings->kind, error);
    if (done)
        check_runs(comparison, trace, runs, profiles);
    json_object_set_new(comparison->pairs, trace,
                        json_pack("{s:o*, s:o*}", "old", runs[TF_OLD], "new", runs[TF_NEW]));
    return done;
}

static json_t *summary_of(json_t *run)
{
    json_t *summary = json_copy(run);
    json_object_del(summary, "suite");
    json_object_del(summary, "benchmarks");
    return summary;
}

/* Stands for a side that is no one run. */
static json_t *summary_of_path(const char *path)
{
    return json_pack("{s:[o], s:[]}", "command", tf_cell_text(path), "warnings");
}

static void add_run_totals(json_t *totals, const json_t *old, const json_t *new)
{
    static const char *const keys[] = { "total",          "instructions",    "unlogged",
                                        "rep_iterations", "ir_instructions", NULL };
    static const char *const rare_keys[] = { "spinning", "other_threads", "other_processes" };
    static const char *const later_keys[] = { "kernel_instructions", "system_calls", "cycles",
                                              NULL };
    tf_diff_add_totals(totals, old, new, keys);
    for (size_t i = 0; i < G_N_ELEMENTS(rare_keys); i++)
        if (tf_number_at(old, rare_keys[i]) || tf_number_at(new, rare_keys[i]))
            tf_diff_add_totals(totals, old, new, (const char *[]){ rare_keys[i], NULL });
    tf_diff_add_totals(totals, old, new, later_keys);
}

static void add_to_sums(json_t *sums, const char *key, const json_t *row)
{
    if (!json_object_get(sums, key))
        json_object_set_new(sums, key, json_object());
    for (int side = 0; side < TF_SIDES; side++)
        tf_diff_add_to(json_object_get(sums, key), tf_side_words[side],
                       tf_number_at(row, tf_side_words[side]));
}

/* Where there are no two runs to take them from, totals are those of the paired benchmarks. */
static void add_suite_totals(json_t *result, enum tf_metric metric)
{
    const json_t *rows = json_object_get(result, "benchmarks");
    g_autoptr(json_t) sums = json_pack("{s:{}}", "total");
    const char *key;
    json_t *sum;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        json_object_foreach (json_object_get(row, "totals"), key, sum)
            add_to_sums(sums, key, sum);
        if (metric == TF_WITH_KERNEL && json_is_integer(json_object_get(row, "change")))
            add_to_sums(sums, tf_metric_key(metric), row);
    }
    json_object_foreach (sums, key, sum)
        json_object_set_new(json_object_get(result, "totals"), key,
                            tf_diff_change(tf_number_at(sum, "old"), tf_number_at(sum, "new")));
}

static bool add_gated_total(struct tf_comparison *comparison, const json_t *old, const json_t *new,
                            GError **error)
{
    enum tf_metric metric = comparison->settings->metric;
    json_t *result = comparison->diff->result;
    if (!tf_metric_check(metric, old, old, TF_OLD, error) ||
        !tf_metric_check(metric, new, new, TF_NEW, error))
        return false;
    json_int_t before = tf_metric_value(metric, old, old),
               after = tf_metric_value(metric, new, new);
    json_object_set_new(json_object_get(result, "totals"), tf_metric_key(metric),
                        tf_diff_change(before, after));
    tf_limit_apply(tf_limit_of_all(comparison->settings), before, after, result);
    return true;
}

/* Where the runs were measured, only the functions that changed have rows. */
static json_t *find_functions(const struct tf_comparison *comparison, tf_profile *const *profiles,
                              json_t *const *runs, GError **error)
{
    struct tf_benchmark sides[TF_SIDES];
    for (int side = 0; side < TF_SIDES; side++)
        sides[side] = (struct tf_benchmark){
            json_object_get(tf_run_benchmarks(runs[side], TF_OF_TOTALS), TF_WHOLE_RUN), runs[side]
        };
    return profiles[TF_OLD] && !sides[TF_OLD].counts ? tf_diff_functions(profiles, error)
                                                     : tf_diff_explain(comparison->settings, sides);
}

static bool describe_runs(struct tf_comparison *comparison, tf_profile *const *profiles,
                          GError **error)
{
    const json_t *pair = json_object_get(comparison->pairs, "");
    json_t *runs[TF_SIDES] = { json_object_get(pair, "old"), json_object_get(pair, "new") };
    json_t *result = comparison->diff->result;
    json_object_set_new(result, "new", summary_of(runs[TF_NEW]));
    if (is_bare(runs[TF_OLD]))
        return true;
    json_object_set_new(result, "old", summary_of(runs[TF_OLD]));
    json_object_set_new(result, "inputs", tf_diff_inputs(runs[TF_OLD], runs[TF_NEW]));
    add_run_totals(json_object_get(result, "totals"), runs[TF_OLD], runs[TF_NEW]);
    if (!add_gated_total(comparison, runs[TF_OLD], runs[TF_NEW], error))
        return false;
    if (comparison->settings->has_table)
        return tf_diff_add_table(comparison, profiles, error);
    return !json_object_set_new(result, "functions",
                                find_functions(comparison, profiles, runs, error));
}

/* A saved summary gates the selected functions together, as it did before there were suites. */
static void fall_back_to_total(struct tf_comparison *comparison, const json_t *saved)
{
    struct tf_diff_settings *settings = comparison->settings;
    if (settings->kind != TF_OF_FUNCTIONS || !saved || tf_text_at(saved, "suite") ||
        tf_limits_have_names(settings))
        return;
    settings->kind = TF_OF_TOTALS;
    tf_notes_add(comparison->warnings, "",
                 "a summary holds only the sum of the selected functions; to compare each, save "
                 "them with --report functions --export baseline");
}

/* Between two traces the call graph says more, but only in instructions, as the page wants them. */
static bool explains_total(const struct tf_comparison *comparison, const json_t *saved)
{
    if (comparison->settings->has_table)
        return false;
    if (saved)
        return tf_run_benchmarks(saved, TF_OF_TOTALS);
    return comparison->settings->metric != TF_INSTRUCTIONS &&
           comparison->diff->old_options.report->write == tf_report_diff;
}

static bool compare_traces(struct tf_comparison *comparison, tf_profile *profile, GError **error)
{
    struct tf_diff *diff = comparison->diff;
    const char *path = diff->old_options.old_path;
    if (!tf_is_folder(path) &&
        !(comparison->saved = tf_baseline_open(&diff->old_options, &diff->old, error)))
        return false;
    json_t *saved = json_object_get(comparison->saved, "");
    if (!saved && !diff->old)
        return tf_fail(error, "%s holds a folder's traces, and %s is one trace", path,
                       tf_input_name(profile->path));
    fall_back_to_total(comparison, saved);
    tf_profile *profiles[TF_SIDES] = { diff->old, profile };
    bool is_suite = comparison->settings->kind != TF_OF_TOTALS;
    return add_pair(comparison, "", profiles, saved, is_suite || explains_total(comparison, saved),
                    error) &&
           describe_runs(comparison, profiles, error) &&
           (!is_suite || tf_diff_add_suite(comparison, error));
}

static json_t *names_of(GTree *traces)
{
    json_t *names = json_object();
    for (GTreeNode *node = g_tree_node_first(traces); node; node = g_tree_node_next(node))
        json_object_set_new(names, g_tree_node_key(node), json_null());
    return names;
}

static bool open_named(GTree *traces, const char *name, const struct tf_options *options,
                       tf_profile **profile, GError **error)
{
    return !traces || !name ||
           (*profile = tf_profile_open(g_tree_lookup(traces, name), options, error));
}

static bool open_old_folder(struct tf_comparison *comparison, GTree **traces, GError **error)
{
    struct tf_diff *diff = comparison->diff;
    const char *path = diff->old_options.old_path;
    if (tf_is_folder(path))
        return (*traces = tf_folder_traces(path, &diff->old_options, error));
    if (!(comparison->saved = tf_baseline_open(&diff->old_options, &diff->old, error)))
        return false;
    return (!diff->old && !json_object_get(comparison->saved, "")) ||
           tf_fail(error, "%s is one run, and %s is a folder", tf_input_name(path),
                   diff->old_options.traces[0]);
}

/* One pair of traces is open at a time. */
static bool compare_folders(struct tf_comparison *comparison, tf_profile *folder, GError **error)
{
    const struct tf_options *old_options = &comparison->diff->old_options;
    g_autoptr(GTree) new_traces = tf_folder_traces(folder->path, folder->options, error);
    g_autoptr(GTree) old_traces = NULL;
    if (!new_traces || !open_old_folder(comparison, &old_traces, error))
        return false;
    g_autoptr(json_t) old_names =
        old_traces ? names_of(old_traces) : json_incref(comparison->saved);
    g_autoptr(json_t) new_names = names_of(new_traces), pairs = json_object();
    g_autoptr(tf_pairing) pairing = tf_pairing_new(comparison->settings->renames, false);
    if (!tf_diff_pair_keys(pairing, (json_t *[]){ old_names, new_names }, pairs, error))
        return false;
    const char *trace;
    json_t *names;
    json_object_foreach (pairs, trace, names) {
        g_autoptr(tf_profile) old = NULL, new = NULL;
        if (!open_named(old_traces, tf_text_at(names, "old"), old_options, &old, error) ||
            !open_named(new_traces, tf_text_at(names, "new"), folder->options, &new, error) ||
            !add_pair(comparison, trace, (tf_profile *[]){ old, new },
                      json_object_get(comparison->saved, tf_text_at(names, "old")), true, error))
            return false;
    }
    return tf_diff_add_suite(comparison, error);
}

static void warn_of_idle_renames(struct tf_comparison *comparison)
{
    const GArray *renames = comparison->settings->renames;
    for (guint i = 0; i < renames->len; i++)
        if (!g_array_index(renames, struct tf_rename, i).is_used)
            tf_notes_add(comparison->warnings, "", "--rename: nothing old is named '%s'",
                         g_array_index(renames, struct tf_rename, i).names[TF_OLD]);
}

static bool conclude(struct tf_comparison *comparison, GError **error)
{
    json_t *result = comparison->diff->result;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    tf_notes_list(comparison->objections, texts);
    if (texts->len && !comparison->settings->force) {
        g_ptr_array_add(texts, NULL);
        g_autofree char *list = g_strjoinv("; ", (char **)texts->pdata);
        return tf_fail(error, "cannot compare: %s; --force compares anyway", list);
    }
    warn_of_idle_renames(comparison);
    tf_notes_list(comparison->warnings, texts);
    json_object_set_new(result, "warnings", tf_cell_list(texts));
    if (!json_object_size(json_object_get(result, "totals")))
        add_suite_totals(result, comparison->settings->metric);
    return true;
}

/* The keys in their order, with the values that they have where nothing sets another. */
static json_t *new_result(const tf_profile *new, const struct tf_diff_settings *settings)
{
    const struct tf_limit *limit = tf_limit_of_all(settings);
    return json_pack("{s:{}, s:o, s:n, s:n, s:[], s:[], s:o, s:o, s:s, s:n, s:n}", "totals",
                     "limit", tf_cell_text(limit ? limit->text : NULL), "over_limit", "functions",
                     "inputs", "warnings", "old", summary_of_path(new->options->old_path), "new",
                     summary_of_path(new->path), "metric", tf_metric_words[settings->metric],
                     "suite", "benchmarks");
}

struct tf_diff *tf_diff_new(tf_profile *new, GError **error)
{
    struct tf_diff_settings *settings = tf_diff_settings(new->options);
    struct tf_diff *diff = g_new(struct tf_diff, 1);
    *diff = (struct tf_diff){ .result = new_result(new, settings), .old_options = *new->options };
    diff->old_options.renames = settings->renames;
    g_autoptr(json_t) pairs = json_object(), objections = json_object(), warnings = json_object();
    struct tf_comparison comparison = { diff, settings, NULL, pairs, objections, warnings };
    if (!(new->trace ? compare_traces : compare_folders)(&comparison, new, error) ||
        !tf_runs_check_functions(new->options, comparison.saved, error) ||
        !conclude(&comparison, error))
        g_clear_pointer(&diff, tf_diff_free);
    json_decref(comparison.saved);
    return diff;
}

void tf_diff_free(struct tf_diff *diff)
{
    if (!diff)
        return;
    json_decref(diff->result);
    tf_profile_free(diff->old);
    g_free(diff);
}
