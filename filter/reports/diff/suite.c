/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pairs the benchmarks of two sides, and judges each. */
#include <math.h>
#include <stdlib.h>

#include "gate.h"
#include "parts.h"

/* In the order of the rows. */
enum status { OVER, GREW, SHRANK, ADDED, REMOVED, SAME, STATUSES };

static const char *const status_words[STATUSES] = { "over",  "grew",    "shrank",
                                                    "added", "removed", "same" };

/* Keeps a ratio's order in a rank's whole number. */
#define RATIO_SCALE 1e9

struct suite {
    struct tf_comparison *comparison;
    const struct tf_diff_settings *settings;
    json_t *rows;
    GArray *ranking;
};

char *tf_benchmark_name(const char *trace, const char *benchmark, enum tf_suite_kind kind)
{
    if (kind == TF_OF_TOTALS || !*trace)
        return g_strdup(kind == TF_OF_TOTALS ? trace : benchmark);
    return g_strconcat(trace, "/", benchmark, NULL);
}

static void warn_of_counts(struct suite *suite, const char *name, const struct tf_benchmark *sides)
{
    const json_t *old = sides[TF_OLD].counts, *new = sides[TF_NEW].counts;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    tf_diff_warn_of_hidden_work(sides, suite->settings->metric, texts);
    if (tf_count_at(old, "entries") >= 0 &&
        tf_count_at(old, "entries") != tf_count_at(new, "entries"))
        g_ptr_array_add(texts, g_strdup_printf("its entries went from %lld to %lld, and the gate "
                                               "compares their sums",
                                               tf_number_at(old, "entries"),
                                               tf_number_at(new, "entries")));
    tf_notes_take(suite->comparison->warnings, name, texts);
}

static enum status compare(struct suite *suite, json_t *row, const struct tf_benchmark *sides,
                           const struct tf_limit *limit)
{
    static const char *const keys[] = { "total",          "kernel_instructions",
                                        "rep_iterations", "cycles",
                                        "entries",        NULL };
    enum tf_metric metric = suite->settings->metric;
    json_int_t old = tf_metric_value(metric, sides[TF_OLD].counts, sides[TF_OLD].run);
    json_int_t new = tf_metric_value(metric, sides[TF_NEW].counts, sides[TF_NEW].run);
    json_object_update_new(row, tf_diff_change(old, new));
    tf_diff_add_totals(json_object_get(row, "totals"), sides[TF_OLD].counts, sides[TF_NEW].counts,
                       keys);
    json_object_set_new(row, "functions", tf_diff_explain(suite->settings, sides));
    if (suite->settings->kind != TF_OF_TOTALS)
        warn_of_counts(suite, tf_text_at(row, "name"), sides);
    if (tf_limit_apply(limit, old, new, row))
        return OVER;
    return new == old ? SAME : new > old ? GREW : SHRANK;
}

static bool add_row(struct suite *suite, const char *name, const struct tf_limit *limit,
                    const struct tf_benchmark *sides, GError **error)
{
    enum tf_metric metric = suite->settings->metric;
    json_t *row =
        json_pack("{s:s, s:n, s:n, s:n, s:n, s:n, s:n, s:n, s:{}, s:n}", "name", name, "status",
                  "old", "new", "change", "percent", "limit", "over_limit", "totals", "functions");
    json_array_append_new(suite->rows, row);
    for (int side = 0; side < TF_SIDES; side++) {
        const struct tf_benchmark *benchmark = &sides[side];
        if (!benchmark->counts)
            continue;
        if (!tf_metric_check(metric, benchmark->counts, benchmark->run, side, error))
            return false;
        json_object_set_new(
            row, tf_side_words[side],
            json_integer(tf_metric_value(metric, benchmark->counts, benchmark->run)));
    }
    enum status status = !sides[TF_OLD].counts   ? ADDED
                         : !sides[TF_NEW].counts ? REMOVED
                                                 : compare(suite, row, sides, limit);
    json_object_set_new(row, "status", json_string(status_words[status]));
    double ratio = fabs((double)tf_number_at(row, "change")) / MAX(tf_number_at(row, "old"), 1);
    tf_ranking_add(suite->ranking,
                   (struct tf_rank){ .cost = STATUSES - status,
                                     .address = ~(uint64_t)(MIN(ratio, RATIO_SCALE) * RATIO_SCALE),
                                     .item = json_array_size(suite->rows) - 1 });
    return true;
}

/* A saved summary is the one benchmark of its run. */
static json_t *benchmarks_of(json_t *run, enum tf_suite_kind kind)
{
    json_t *benchmarks = tf_run_benchmarks(run, kind);
    return run && !benchmarks ? json_pack("{s:O}", TF_WHOLE_RUN, run) : json_incref(benchmarks);
}

bool tf_diff_pair_keys(tf_pairing *pairing, json_t *const *objects, json_t *pairs, GError **error)
{
    const char *name;
    json_t *value;
    for (int side = 0; side < TF_SIDES; side++)
        json_object_foreach (objects[side], name, value)
            tf_pairing_add(pairing, side, name);
    for (int side = TF_NEW; side >= TF_OLD; side--) {
        json_object_foreach (objects[side], name, value) {
            const char *row = tf_pairing_row(pairing, side, name);
            if (!json_object_get(pairs, row))
                json_object_set_new(pairs, row, json_object());
            json_t *pair = json_object_get(pairs, row);
            const char *twin = tf_text_at(pair, tf_side_words[side]);
            if (twin)
                return tf_fail(error, "'%s' and '%s' would both be compared as '%s'", twin, name,
                               row);
            json_object_set_new(pair, tf_side_words[side], json_string(name));
        }
    }
    return true;
}

static bool add_trace(struct suite *suite, const char *trace, const json_t *runs, GError **error)
{
    enum tf_suite_kind kind = suite->settings->kind;
    g_autoptr(json_t) old = benchmarks_of(json_object_get(runs, "old"), kind);
    g_autoptr(json_t) new = benchmarks_of(json_object_get(runs, "new"), kind);
    json_t *benchmarks[TF_SIDES] = { old, new }, *pair;
    g_autoptr(tf_pairing) pairing = tf_pairing_new(
        kind == TF_OF_TOTALS ? NULL : suite->settings->renames, kind == TF_OF_FUNCTIONS);
    g_autoptr(json_t) pairs = json_object();
    if (!tf_diff_pair_keys(pairing, benchmarks, pairs, error))
        return false;
    const char *own_name;
    json_object_foreach (pairs, own_name, pair) {
        struct tf_benchmark sides[TF_SIDES];
        for (int side = 0; side < TF_SIDES; side++)
            sides[side] =
                (struct tf_benchmark){ json_object_get(benchmarks[side],
                                                       tf_text_at(pair, tf_side_words[side])),
                                       json_object_get(runs, tf_side_words[side]) };
        g_autofree char *name = tf_benchmark_name(trace, own_name, kind);
        const struct tf_limit *limit =
            tf_limit_for(suite->settings, name, kind == TF_OF_TOTALS ? NULL : own_name);
        if (!add_row(suite, name, limit, sides, error))
            return false;
    }
    return true;
}

/* A limit whose name is mistyped would gate nothing. */
static bool check_limits(struct suite *suite, GError **error)
{
    const GArray *limits = suite->settings->limits;
    const char *unused = NULL;
    for (guint i = 0; limits && i < limits->len; i++) {
        const struct tf_limit *limit = &g_array_index(limits, struct tf_limit, i);
        if (limit->pattern && !limit->is_used)
            tf_notes_add(suite->comparison->warnings, "",
                         "--fail-above names '%s', which is no benchmark", unused = limit->pattern);
    }
    return !unused || tf_limit_of_all(suite->settings) ||
           tf_fail(error, "--fail-above names '%s', which is no benchmark", unused);
}

static void add_verdict(struct suite *suite, json_t *result)
{
    size_t npaired = 0, nover = 0;
    for (size_t i = 0; i < json_array_size(suite->rows); i++) {
        const json_t *row = json_array_get(suite->rows, i);
        npaired += json_is_integer(json_object_get(row, "change"));
        nover += json_is_true(json_object_get(row, "over_limit"));
    }
    if (!npaired)
        tf_notes_add(suite->comparison->objections, "", "the two sides have no %s in common",
                     tf_text_at(result, "suite"));
    if (suite->settings->limits)
        json_object_set_new(result, "over_limit", json_boolean(nover));
}

bool tf_diff_add_suite(struct tf_comparison *comparison, GError **error)
{
    g_autoptr(json_t) rows = json_array();
    g_autoptr(GArray) ranking = tf_ranking_new();
    struct suite suite = { comparison, comparison->settings, rows, ranking };
    enum tf_suite_kind kind = suite.settings->kind;
    const char *trace;
    json_t *runs, *result = comparison->diff->result;
    json_object_foreach (comparison->pairs, trace, runs)
        if (!add_trace(&suite, trace, runs, error))
            return false;
    tf_ranking_sort(ranking);
    json_object_set_new(result, "suite",
                        json_string(kind == TF_OF_TOTALS ? "traces" : tf_suite_words[kind]));
    json_object_set_new(result, "benchmarks", tf_diff_ranked(rows, ranking));
    add_verdict(&suite, result);
    return check_limits(&suite, error);
}
