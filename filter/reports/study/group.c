/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/number.h"
#include "common/simpoints.h"
#include "reports.h"

enum { CACHE, WORKING_SET, BBV, CHAMPSIM, DIN, TEXT };

static const struct tf_report reports[] = {
    [CACHE] = { TF_KIND_REPORT, TF_REPORT_NO_COUNTS, "cache",
                "misses in I1, D1 and last-level caches", tf_report_cache },
    [WORKING_SET] = { TF_KIND_REPORT, 0, "working-set", "code and data touched in each interval",
                      tf_report_working_set },
    [BBV] = { TF_KIND_EXPORT, 0, "bbv", "basic block vectors, for SimPoint", tf_export_bbv },
    [CHAMPSIM] = { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS | TF_REPORT_BINARY, "champsim",
                   "a trace for ChampSim", tf_export_champsim },
    [DIN] = { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS, "din",
              "fetches and data accesses, for Dinero IV", tf_export_din },
    [TEXT] = { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS, "text", "one executed instruction a line",
               tf_export_text },
    { 0 },
};

static gboolean take_interval(const char *name, const char *value, void *data, GError **error)
{
    uint64_t *interval = &tf_study_settings(data)->interval;
    return (tr_parse_count(value, interval) && *interval) ||
           tf_fail_usage(error, "%s '%s': expected a number of instructions from 1 up", name,
                         value);
}

static gboolean take_warmup(const char *name, const char *value, void *data, GError **error)
{
    return tr_parse_count(value, &tf_study_settings(data)->warmup) ||
           tf_fail_usage(error, "%s '%s': expected a number of instructions", name, value);
}

static gboolean take_simpoints(const char *name, const char *value, void *data, GError **error)
{
    struct tf_study_settings *settings = tf_study_settings(data);
    if (settings->simpoints_path)
        return tf_fail_usage(error, "%s may be given only once", name);
    settings->simpoints_path = g_strdup(value);
    return tf_options_choose_report(data, &reports[CHAMPSIM], error);
}

static gboolean take_cache_by(const char *name, const char *value, void *data, GError **error)
{
    static const char *const words[TF_CACHE_ROWS] = { "function", "instruction", "total" };
    for (size_t i = 0; i < TF_CACHE_ROWS; i++) {
        if (g_ascii_strcasecmp(value, words[i]) == 0) {
            tf_study_settings(data)->cache_by = i;
            return tf_options_choose_report(data, &reports[CACHE], error);
        }
    }
    return tf_fail_usage(error, "%s '%s': expected one of function, instruction, total", name,
                         value);
}

static gboolean take_rep(const char *name, const char *value, void *data, GError **error)
{
    static const char *const words[TF_REP_CHOICES] = { "once", "line", "iteration" };
    struct tf_study_settings *settings = tf_study_settings(data);
    settings->has_rep = true;
    for (settings->rep = 0; settings->rep < TF_REP_CHOICES; settings->rep++)
        if (g_ascii_strcasecmp(value, words[settings->rep]) == 0)
            return true;
    return tf_fail_usage(error, "%s '%s': expected one of once, line, iteration", name, value);
}

static const GOptionEntry option_table[] = {
    { "interval", 0, TF_OPTION_VALUE(take_interval), "Instructions in an interval", "N" },
    { "simpoints", 0, TF_OPTION_VALUE(take_simpoints), "Cut a ChampSim trace from each in FILE",
      "FILE" },
    { "warmup", 0, TF_OPTION_VALUE(take_warmup), "Start each N instructions early", "N" },
    { "rep", 0, TF_OPTION_VALUE(take_rep), "Records for a REP: once, line or iteration", "HOW" },
    { "cache-by", 0, TF_OPTION_VALUE(take_cache_by), "function (default), instruction or total",
      "WHAT" },
    G_OPTION_ENTRY_NULL,
};

/* -o then names several files, and standard output gets the list of them. */
static bool plan_simpoints(struct tf_options *options, GError **error)
{
    static const struct tf_report report = { .kind = TF_KIND_EXPORT,
                                             .flags = TF_REPORT_NO_COUNTS,
                                             .name = "champsim",
                                             .write = tf_export_simpoints };
    struct tf_study_settings *settings = tf_study_settings(options);
    if (!settings->interval)
        return tf_fail_usage(error, "--simpoints needs the --interval that the vectors had");
    if (g_strcmp0(options->output_path, "-") == 0)
        return tf_fail_usage(error, "--simpoints writes several files, so -o cannot be -");
    g_autofree char *problem = NULL;
    settings->simpoints =
        tr_simpoints_read(settings->simpoints_path, settings->interval, settings->warmup, &problem);
    if (!settings->simpoints)
        return tf_fail_usage(error, "%s", problem);
    settings->pattern = g_steal_pointer(&options->output_path);
    options->report = &report;
    options->skims |= !options->partial && !options->verify;
    return true;
}

static bool check(struct tf_options *options, GError **error)
{
    const struct tf_study_settings *settings = tf_study_settings(options);
    const struct tf_report *report = options->report;
    const char *path = options->output_path;
    if (report == &reports[CHAMPSIM] && path && g_str_has_suffix(path, ".bz2"))
        return tf_fail_usage(
            error, "-o %s: only .gz and .xz are compressed here; for others use a pipe", path);
    if (settings->has_rep && report != &reports[CHAMPSIM])
        return tf_fail_usage(error, "--rep needs --export champsim or --simpoints");
    if (settings->simpoints_path)
        return plan_simpoints(options, error);
    if (settings->warmup)
        return tf_fail_usage(error, "--warmup needs --simpoints");
    if (settings->interval && report != &reports[BBV] && report != &reports[WORKING_SET])
        return tf_fail_usage(error,
                             "--interval needs --export bbv, --report working-set or --simpoints");
    if (!settings->interval && report == &reports[BBV])
        return tf_fail_usage(error, "--export bbv needs --interval, such as --interval 100M");
    return true;
}

/* A run that stopped after its windows is just what --simpoints expects. */
static void excuse_early_stop(tf_profile *profile)
{
    if (!profile->stopped || !tf_profile_number(profile, "windows_done") ||
        tr_trace_damage(profile->trace))
        return;
    for (guint i = profile->warnings->len; i-- > 0;)
        if (g_str_has_suffix(profile->warnings->pdata[i], profile->stopped))
            g_ptr_array_remove_index(profile->warnings, i);
}

static bool prepare(tf_profile *profile, GError **error)
{
    const struct tf_study_settings *settings = tf_study_settings(profile->options);
    const struct tf_report *report = profile->options->report;
    bool is_one_stream = settings->simpoints || report == &reports[BBV] ||
                         report == &reports[CHAMPSIM] || report == &reports[DIN];
    if (is_one_stream && profile->selection.process == TR_NONE &&
        profile->tables->processes->len > 1)
        return tf_fail_usage(error, "--export %s takes one process; pick it with --space",
                             report->name);
    if (settings->simpoints && tf_selection_cuts(&profile->selection))
        return tf_fail_usage(error, "--simpoints numbers all of a process's or thread's "
                                    "instructions, so it takes no other selection");
    if (settings->simpoints)
        excuse_early_stop(profile);
    return true;
}

static void clear_settings(void *data)
{
    struct tf_study_settings *settings = data;
    g_free(settings->simpoints_path);
    g_free(settings->pattern);
    g_clear_pointer(&settings->simpoints, g_array_unref);
}

const struct tf_report_group tf_study_group = {
    .reports = reports,
    .options = option_table,
    .settings_nbytes = sizeof(struct tf_study_settings),
    .clear_settings = clear_settings,
    .check = check,
    .prepare = prepare,
};
