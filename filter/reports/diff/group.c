/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/cost/model.h"
#include "filter/reports/study/reports.h"
#include "filter/select/select.h"
#include "gate.h"
#include "tables.h"

static const struct tf_report reports[] = {
    { TF_KIND_EXPORT, TF_REPORT_OF_SUITES, "baseline", "a small JSON file to commit, for --diff",
      tf_export_baseline },
    { TF_KIND_EXPORT, TF_REPORT_OF_SUITES, "bencher", "each region's counts, as JSON for Bencher",
      tf_export_bencher },
    { 0 },
};

static gboolean take_diff(const char *name, const char *value, void *data, GError **error)
{
    struct tf_options *options = data;
    if (options->old_path || !*value)
        return tf_fail_usage(error, "%s needs one trace, folder or baseline", name);
    options->old_path = g_strdup(value);
    return true;
}

static gboolean take_limit(const char *name, const char *value, void *data, GError **error)
{
    return tf_limits_add(tf_diff_settings(data), value) ||
           tf_fail_usage(error,
                         "%s '%s': expected a percentage such as 2.5%%, or a number of "
                         "instructions; NAME=LIMIT gives benchmarks their own",
                         name, value);
}

static gboolean take_metric(const char *name, const char *value, void *data, GError **error)
{
    struct tf_diff_settings *settings = tf_diff_settings(data);
    g_autofree char *word = g_strdelimit(g_strstrip(g_strdup(value)), "_", '-');
    settings->has_metric = true;
    for (settings->metric = 0; settings->metric < TF_METRICS; settings->metric++)
        if (g_ascii_strcasecmp(word, tf_metric_words[settings->metric]) == 0)
            return true;
    return tf_fail_usage(error, "%s '%s': expected instructions, with-kernel or cycles", name,
                         value);
}

static gboolean take_rename(const char *name, const char *value, void *data, GError **error)
{
    struct tf_diff_settings *settings = tf_diff_settings(data);
    if (!settings->renames)
        settings->renames = tf_renames_new();
    return tf_renames_add(settings->renames, value) ||
           tf_fail_usage(error, "%s '%s': expected OLD=NEW", name, value);
}

static gboolean take_old_source_dir(const char *name, const char *value, void *data, GError **error)
{
    g_free(tf_diff_settings(data)->old_source_dir);
    tf_diff_settings(data)->old_source_dir = g_strdup(value);
    return tf_is_folder(value) || tf_fail_usage(error, "%s '%s': no such directory", name, value);
}

static gboolean take_force(const char *name G_GNUC_UNUSED, const char *value G_GNUC_UNUSED,
                           void *data, GError **error G_GNUC_UNUSED)
{
    tf_diff_settings(data)->force = true;
    return true;
}

static const GOptionEntry option_table[] = {
    { "diff", 0, TF_OPTION_VALUE(take_diff), "Compare with a trace, a folder or a baseline",
      "OLD" },
    { "fail-above", 0, TF_OPTION_VALUE(take_limit), "Exit 3 on more growth: 2%, N or NAME=LIMIT",
      "LIMIT" },
    { "metric", 0, TF_OPTION_VALUE(take_metric), "instructions (default), with-kernel or cycles",
      "WHAT" },
    { "rename", 0, TF_OPTION_VALUE(take_rename), "Pair what was OLD with what is NEW", "OLD=NEW" },
    { "old-source-dir", 0, TF_OPTION_VALUE(take_old_source_dir), "Where OLD's source files are",
      "DIR" },
    { "force", 0, TF_OPTION_SWITCH(take_force), "Compare runs that --diff would refuse", NULL },
    G_OPTION_ENTRY_NULL,
};

static bool is_named(const struct tf_report *report, const char *name)
{
    return report && g_str_equal(report->name, name);
}

static bool has_totals_only(const struct tf_report *subject)
{
    return !subject || subject == tf_report_default(TF_FORMAT_TEXT) ||
           is_named(subject, "summary") || is_named(subject, "functions");
}

static bool check_table(const struct tf_options *options, GError **error)
{
    const char *name = options->subject->name;
    if (options->report->write != tf_report_diff || tf_is_folder(options->traces[0]))
        return tf_fail_usage(
            error, "%s takes totals, regions and functions, not %s",
            options->report->write == tf_report_diff ? "a folder" : options->report->name, name);
    if (tf_study_settings(options)->cache_by == TF_CACHE_BY_INSN)
        return tf_fail_usage(
            error, "--diff pairs instructions only in --annotate, which shows misses too");
    return tf_table_kind(name) ||
           tf_fail_usage(error,
                         "--diff compares totals, functions, regions, calls, lines, mix, syscalls, "
                         "cache and --annotate, not %s",
                         name);
}

/* A benchmark that one side lacks was added or removed, so there a missing function is no error. */
static bool choose_kind(struct tf_options *options, GError **error)
{
    struct tf_diff_settings *settings = tf_diff_settings(options);
    const struct tf_report *subject = options->subject;
    if (is_named(subject, "regions")) {
        settings->kind = TF_OF_REGIONS;
    } else if (is_named(subject, "functions") && tf_selects_functions(options)) {
        settings->kind = TF_OF_FUNCTIONS;
        options->found_functions = json_object();
    } else if (!has_totals_only(subject)) {
        settings->has_table = true;
        if (!check_table(options, error))
            return false;
    }
    return !tf_limits_have_names(settings) || settings->kind != TF_OF_TOTALS ||
           tf_is_folder(options->traces[0]) ||
           tf_fail_usage(error, "a limit with a name needs a folder, --report regions, or "
                                "--report functions with --function");
}

static bool check_without_diff(struct tf_options *options, GError **error)
{
    const struct tf_diff_settings *settings = tf_diff_settings(options);
    unsigned flags = options->report->flags;
    bool saves = flags & TF_REPORT_OF_SUITES && !(flags & TF_REPORT_COMPARES);
    const char *idle = settings->limits                 ? "--fail-above"
                       : settings->force                ? "--force"
                       : settings->renames              ? "--rename"
                       : settings->old_source_dir       ? "--old-source-dir"
                       : settings->has_metric && !saves ? "--metric"
                                                        : NULL;
    if (idle)
        return tf_fail_usage(error, "%s needs --diff OLD", idle);
    if (!options->subject && options->report->write == tf_export_bencher)
        options->subject = tf_report_find(TF_KIND_REPORT, "regions", NULL);
    if (saves)
        return choose_kind(options, error);
    if (options->subject && *options->subject->name == '-')
        return tf_fail_usage(error, "name one report or export, not both %s and %s",
                             options->report->name, options->subject->name);
    if (options->subject)
        return tf_fail_usage(error, "--export %s takes --report %s only with --diff",
                             options->report->name, options->subject->name);
    return !tf_is_folder(options->traces[0]) ||
           tf_fail(error, "%s is a directory, which only --diff and the exports of suites take",
                   options->traces[0]);
}

static bool check(struct tf_options *options, GError **error)
{
    static const struct tf_report diff = { .flags = TF_REPORT_COMPARES | TF_REPORT_SHOWS_WARNINGS,
                                           .name = "diff",
                                           .write = tf_report_diff };
    if (tf_diff_settings(options)->metric == TF_CYCLES)
        tf_cycles_ask(options);
    if (!options->old_path)
        return check_without_diff(options, error);
    if (options->traces[1])
        return tf_fail_usage(error, "--diff compares one trace or folder with OLD, not several");
    if (g_str_equal(options->old_path, "-") && g_str_equal(options->traces[0], "-"))
        return tf_fail_usage(error, "only one side of --diff can be standard input");
    if (!tf_diff_settings(options)->renames)
        tf_diff_settings(options)->renames = tf_renames_new();
    if (!(options->report->flags & TF_REPORT_COMPARES)) {
        options->subject = options->report;
        options->report = &diff;
    }
    return choose_kind(options, error);
}

static void clear_settings(void *data)
{
    struct tf_diff_settings *settings = data;
    g_clear_pointer(&settings->limits, g_array_unref);
    g_clear_pointer(&settings->renames, g_array_unref);
    g_free(settings->old_source_dir);
}

const struct tf_report_group tf_diff_group = { .reports = reports,
                                               .options = option_table,
                                               .settings_nbytes = sizeof(struct tf_diff_settings),
                                               .clear_settings = clear_settings,
                                               .check = check };
