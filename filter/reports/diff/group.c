/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/report_group.h"

#include <math.h>
#include <string.h>

#include "common/number.h"
#include "parts.h"

#define MAX_PERCENT 1e9

static struct tf_diff_settings *settings_of(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_diff_group);
}

const struct tf_diff_settings *tf_diff_settings(const struct tf_options *options)
{
    return settings_of(options);
}

static gboolean take_diff(const char *name, const char *value, void *data, GError **error)
{
    struct tf_options *options = data;
    if (options->old_path || !*value)
        return tf_fail_usage(error, "%s needs one trace or saved summary", name);
    options->old_path = g_strdup(value);
    return true;
}

/* `text` ends in a percent sign. */
static bool parse_percent(const char *text, uint64_t *scaled)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);
    if (end == text || !g_str_equal(end + strspn(end, " "), "%") ||
        !(percent >= 0 && percent <= MAX_PERCENT))
        return false;
    *scaled = (uint64_t)llround(percent * TF_PERCENT_SCALE);
    return true;
}

static gboolean take_limit(const char *name, const char *value, void *data, GError **error)
{
    struct tf_diff_settings *settings = settings_of(data);
    g_free(settings->limit_text);
    const char *text = settings->limit_text = g_strstrip(g_strdup(value));
    settings->limit_is_relative = g_str_has_suffix(text, "%");
    if (settings->limit_is_relative ? parse_percent(text, &settings->limit)
                                    : tr_parse_count(text + (*text == '+'), &settings->limit))
        return true;
    return tf_fail_usage(error, "%s '%s': expected a percentage such as 2.5%%, or a number of %s",
                         name, value, "instructions");
}

static gboolean take_force(const char *name G_GNUC_UNUSED, const char *value G_GNUC_UNUSED,
                           void *data, GError **error G_GNUC_UNUSED)
{
    settings_of(data)->force = true;
    return true;
}

static const GOptionEntry option_table[] = {
    { "diff", 0, TF_OPTION_VALUE(take_diff), "Compare with a trace or saved JSON summary", "OLD" },
    { "fail-above", 0, TF_OPTION_VALUE(take_limit), "Exit 3 if the total grew by more: 2% or N",
      "LIMIT" },
    { "force", 0, TF_OPTION_SWITCH(take_force), "Compare runs that --diff would refuse", NULL },
    G_OPTION_ENTRY_NULL,
};

/* A diff shows what these reports do, for two runs. */
static bool is_part_of_diff(const struct tf_report *report)
{
    return report == tf_report_default(TF_FORMAT_TEXT) || g_str_equal(report->name, "summary") ||
           g_str_equal(report->name, "functions");
}

static bool check(struct tf_options *options, GError **error)
{
    static const struct tf_report diff = { .flags = TF_REPORT_COMPARES | TF_REPORT_SHOWS_WARNINGS,
                                           .name = "diff",
                                           .write = tf_report_diff };
    const struct tf_diff_settings *settings = settings_of(options);
    if (!options->old_path)
        return !(settings->limit_text || settings->force) ||
               tf_fail_usage(error, "%s needs --diff OLD",
                             settings->limit_text ? "--fail-above" : "--force");
    if (options->traces[1])
        return tf_fail_usage(error, "--diff compares one trace with OLD, not several");
    if (g_str_equal(options->old_path, "-") && g_str_equal(options->traces[0], "-"))
        return tf_fail_usage(error, "only one side of --diff can be standard input");
    if (is_part_of_diff(options->report))
        options->report = &diff;
    return options->report->flags & TF_REPORT_COMPARES ||
           tf_fail_usage(error, "--diff compares totals and functions, not %s",
                         options->report->name);
}

static void clear_settings(void *settings)
{
    g_free(((struct tf_diff_settings *)settings)->limit_text);
}

const struct tf_report_group tf_diff_group = { .options = option_table,
                                               .settings_nbytes = sizeof(struct tf_diff_settings),
                                               .clear_settings = clear_settings,
                                               .check = check };
