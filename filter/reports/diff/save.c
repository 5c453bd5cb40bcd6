/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --export baseline: what a later --diff needs of a trace or a folder, and little else. */
#include "common/text.h"
#include "filter/base/ranking.h"
#include "filter/reports/counts/summary.h"
#include "parts.h"

#define DEFAULT_NFUNCTIONS 20

/* The dearest, and under "" what none of the others exceeds. */
static json_t *dearest_of(json_t *functions, uint64_t nkept)
{
    g_autoptr(GArray) ranking = tf_ranking_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *name;
    json_t *cost, *kept = json_object();
    json_object_foreach (functions, name, cost) {
        tf_ranking_add(ranking,
                       (struct tf_rank){ .cost = json_integer_value(cost), .item = names->len });
        g_ptr_array_add(names, (char *)name);
    }
    tf_ranking_sort(ranking);
    for (guint i = 0; i < ranking->len && i <= nkept; i++) {
        const struct tf_rank *rank = tf_rank_at(ranking, i);
        json_object_set_new(kept, i < nkept ? names->pdata[rank->item] : TF_UNSAVED_FUNCTIONS,
                            tf_cell_count(rank->cost));
    }
    return kept;
}

/* The hashes would change the file with every build. A null `space` means all processes. */
static void trim(json_t *run, uint64_t nfunctions)
{
    static const char *const hashes[] = { "inputs", "execution", "emulator", NULL };
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (run, next, key, value)
        if (g_strv_contains(hashes, key) || (json_is_null(value) && !g_str_equal(key, "space")))
            json_object_del(run, key);
    json_object_foreach (json_object_get(run, "benchmarks"), key, value)
        for (const char *const *list = tf_function_lists; *list; list++)
            if (json_object_get(value, *list))
                json_object_set_new(value, *list,
                                    dearest_of(json_object_get(value, *list), nfunctions));
}

static json_t *run_of(tf_profile *profile, GError **error)
{
    const struct tf_diff_settings *settings = tf_diff_settings(profile->options);
    g_autoptr(json_t) run = tf_summary_new(profile, error);
    guint nsaid = tf_is_folder(profile->options->traces[0]) ? 0 : profile->warnings->len;
    if (!run || !tf_metric_check(settings->metric, run, run, TF_NEW, error) ||
        !tf_run_measure(run, profile, settings->kind, error))
        return NULL;
    const json_t *warnings = json_object_get(run, "warnings");
    for (size_t i = nsaid; i < json_array_size(warnings); i++)
        tr_say("%s: warning: %s", tf_input_name(profile->path),
               json_string_value(json_array_get(warnings, i)));
    return g_steal_pointer(&run);
}

static bool add_folder(json_t *runs, const char *folder, const struct tf_options *options,
                       GError **error)
{
    g_autoptr(GTree) traces = tf_folder_traces(folder, options, error);
    if (!traces)
        return false;
    for (GTreeNode *node = g_tree_node_first(traces); node; node = g_tree_node_next(node)) {
        g_autoptr(tf_profile) profile = tf_profile_open(g_tree_node_value(node), options, error);
        if (!profile || json_object_set_new(runs, g_tree_node_key(node), run_of(profile, error)))
            return false;
    }
    return true;
}

json_t *tf_runs_of(const tf_profile *profile, GError **error)
{
    g_autoptr(json_t) runs = json_object();
    bool done = profile->trace
                    ? !json_object_set_new(runs, "", run_of((tf_profile *)profile, error))
                    : add_folder(runs, profile->path, profile->options, error);
    return done && tf_runs_check_functions(profile->options, NULL, error) ? g_steal_pointer(&runs)
                                                                          : NULL;
}

bool tf_export_baseline(const tf_profile *profile, const struct tf_output *output, GError **error)
{
    g_autoptr(json_t) runs = tf_runs_of(profile, error);
    size_t nbenchmarks = 0;
    const char *name;
    json_t *run;
    if (!runs)
        return false;
    json_object_foreach (runs, name, run) {
        trim(run, output->top ? output->top : DEFAULT_NFUNCTIONS);
        nbenchmarks += json_object_size(json_object_get(run, "benchmarks"));
    }
    if (!nbenchmarks)
        return tf_fail(error, "%s has no %s to save", profile->path,
                       tf_suite_words[tf_diff_settings(profile->options)->kind]);
    g_autoptr(json_t) file = profile->trace ? json_incref(json_object_get(runs, ""))
                                            : json_pack("{s:O}", "traces", runs);
    json_dumpf(file, output->file, TF_JSON_FLAGS | JSON_INDENT(1));
    fputc('\n', output->file);
    return true;
}
