/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "common/number.h"
#include "common/simpoints.h"
#include "reports.h"

enum { CACHE, WORKING_SET, BBV, CHAMPSIM, DIN, TEXT };

static const struct tr_report reports[] = {
    [CACHE] = { TR_KIND_REPORT, TR_REPORT_NO_COUNTS, "cache",
                "misses in I1, D1 and last-level caches", tr_report_cache },
    [WORKING_SET] = { TR_KIND_REPORT, 0, "working-set", "code and data touched in each interval",
                      tr_report_working_set },
    [BBV] = { TR_KIND_EXPORT, 0, "bbv", "basic block vectors, for SimPoint", tr_export_bbv },
    [CHAMPSIM] = { TR_KIND_EXPORT, TR_REPORT_NO_COUNTS | TR_REPORT_BINARY, "champsim",
                   "a trace for ChampSim", tr_export_champsim },
    [DIN] = { TR_KIND_EXPORT, TR_REPORT_NO_COUNTS, "din", "fetches and data accesses, for Dinero IV",
              tr_export_din },
    [TEXT] = { TR_KIND_EXPORT, TR_REPORT_NO_COUNTS, "text", "one executed instruction a line",
               tr_export_text },
    { 0 },
};

static gboolean take_interval(const char *name, const char *value, void *data, GError **error)
{
    uint64_t *interval = &tr_study_settings(data)->interval;
    return (tr_parse_count(value, interval) && *interval) ||
           tr_fail_usage(error, "%s '%s': expected a number of instructions from 1 up", name,
                         value);
}

static gboolean take_warmup(const char *name, const char *value, void *data, GError **error)
{
    return tr_parse_count(value, &tr_study_settings(data)->warmup) ||
           tr_fail_usage(error, "%s '%s': expected a number of instructions", name, value);
}

static gboolean take_simpoints(const char *name, const char *value, void *data, GError **error)
{
    struct tr_study_settings *settings = tr_study_settings(data);
    if (settings->simpoints_path)
        return tr_fail_usage(error, "%s may be given only once", name);
    settings->simpoints_path = g_strdup(value);
    return tr_options_choose_report(data, &reports[CHAMPSIM], error);
}

static gboolean take_shape(const char *name, const char *value, void *data, GError **error)
{
    char letter = g_ascii_toupper(name[strlen("--")]);
    int level = letter == 'I' ? TR_CACHE_I1 : letter == 'D' ? TR_CACHE_D1 : TR_CACHE_LL;
    const char *problem = tr_cache_shape_parse(value, &tr_study_settings(data)->shapes[level]);
    if (problem)
        return tr_fail_usage(error, "%s '%s': %s", name, value, problem);
    return tr_options_choose_report(data, &reports[CACHE], error);
}

static gboolean take_cache_by(const char *name, const char *value, void *data, GError **error)
{
    static const char *const words[TR_CACHE_ROWS] = { "function", "instruction", "total" };
    for (size_t i = 0; i < TR_CACHE_ROWS; i++) {
        if (g_ascii_strcasecmp(value, words[i]) == 0) {
            tr_study_settings(data)->cache_by = i;
            return tr_options_choose_report(data, &reports[CACHE], error);
        }
    }
    return tr_fail_usage(error, "%s '%s': expected one of function, instruction, total", name,
                         value);
}

#define HIDDEN_SHAPE G_OPTION_FLAG_HIDDEN | TR_OPTION_VALUE(take_shape), NULL, NULL

static const GOptionEntry entries[] = {
    { "interval", 0, TR_OPTION_VALUE(take_interval), "Instructions in an interval", "N" },
    { "simpoints", 0, TR_OPTION_VALUE(take_simpoints), "Cut a ChampSim trace from each in FILE",
      "FILE" },
    { "warmup", 0, TR_OPTION_VALUE(take_warmup), "Start each N instructions early", "N" },
    { "I1", 0, TR_OPTION_VALUE(take_shape), "Instruction cache (32K,8,64)", "SIZE,ASSOC,LINE" },
    { "D1", 0, TR_OPTION_VALUE(take_shape), "Data cache (32K,8,64)", "SIZE,ASSOC,LINE" },
    { "LL", 0, TR_OPTION_VALUE(take_shape), "Last-level cache (8M,16,64)", "SIZE,ASSOC,LINE" },
    { "i1", 0, HIDDEN_SHAPE },
    { "d1", 0, HIDDEN_SHAPE },
    { "ll", 0, HIDDEN_SHAPE },
    { "cache-by", 0, TR_OPTION_VALUE(take_cache_by), "function (default), instruction or total",
      "WHAT" },
    G_OPTION_ENTRY_NULL,
};

/* -o then names several files, and standard output gets the list of them. */
static bool plan_simpoints(struct tr_options *options, GError **error)
{
    static const struct tr_report report = { .kind = TR_KIND_EXPORT,
                                         .flags = TR_REPORT_NO_COUNTS,
                                         .name = "champsim",
                                         .write = tr_export_simpoints };
    struct tr_study_settings *settings = tr_study_settings(options);
    if (!settings->interval)
        return tr_fail_usage(error, "--simpoints needs the --interval that the vectors had");
    if (g_strcmp0(options->output_path, "-") == 0)
        return tr_fail_usage(error, "--simpoints writes several files, so -o cannot be -");
    g_autofree char *problem = NULL;
    settings->simpoints =
        tr_simpoints_read(settings->simpoints_path, settings->interval, settings->warmup, &problem);
    if (!settings->simpoints)
        return tr_fail_usage(error, "%s", problem);
    settings->pattern = g_steal_pointer(&options->output_path);
    options->report = &report;
    options->skims |= !options->partial && !options->verify;
    return true;
}

static bool check(struct tr_options *options, GError **error)
{
    const struct tr_study_settings *settings = tr_study_settings(options);
    const struct tr_report *report = options->report;
    const char *path = options->output_path;
    if (report == &reports[CHAMPSIM] && path &&
        (g_str_has_suffix(path, ".xz") || g_str_has_suffix(path, ".bz2")))
        return tr_fail_usage(error, "-o %s: only .gz is compressed here; for others use a pipe",
                             path);
    if (settings->simpoints_path)
        return plan_simpoints(options, error);
    if (settings->warmup)
        return tr_fail_usage(error, "--warmup needs --simpoints");
    if (settings->interval && report != &reports[BBV] && report != &reports[WORKING_SET])
        return tr_fail_usage(error,
                             "--interval needs --export bbv, --report working-set or --simpoints");
    if (!settings->interval && report == &reports[BBV])
        return tr_fail_usage(error, "--export bbv needs --interval, such as --interval 100M");
    return true;
}

/* A run that stopped after its windows is just what --simpoints expects. */
static void excuse_early_stop(tr_profile *profile)
{
    if (!profile->stopped || !tr_profile_number(profile, "windows_done") ||
        tr_trace_damage(profile->trace))
        return;
    for (guint i = profile->warnings->len; i-- > 0;)
        if (g_str_has_suffix(profile->warnings->pdata[i], profile->stopped))
            g_ptr_array_remove_index(profile->warnings, i);
}

static bool prepare(tr_profile *profile, GError **error)
{
    const struct tr_study_settings *settings = tr_study_settings(profile->options);
    const struct tr_report *report = profile->options->report;
    bool is_one_stream = settings->simpoints || report == &reports[BBV] || report == &reports[CHAMPSIM] ||
                         report == &reports[DIN];
    if (is_one_stream && profile->selection.process == TR_NONE && profile->tables->processes->len > 1)
        return tr_fail_usage(error, "--export %s takes one process; pick it with --space",
                             report->name);
    if (settings->simpoints && tr_selection_needs_walk(&profile->selection))
        return tr_fail_usage(error, "--simpoints numbers all of a process's instructions, so it "
                                    "takes no other selection");
    if (settings->simpoints)
        excuse_early_stop(profile);
    return true;
}

static void clear_settings(void *data)
{
    struct tr_study_settings *settings = data;
    g_free(settings->simpoints_path);
    g_free(settings->pattern);
    g_clear_pointer(&settings->simpoints, g_array_unref);
}

const struct tr_report_group tr_study_group = {
    .reports = reports,
    .options = entries,
    .settings_nbytes = sizeof(struct tr_study_settings),
    .clear_settings = clear_settings,
    .check = check,
    .prepare = prepare,
};
