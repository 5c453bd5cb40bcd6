/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "filter/profile/report_group.h"

#include "common/number.h"
#include "filter/cost/model.h"
#include "reports.h"

/* A C++ compiler has a few million. */
#define DEFAULT_MAX_STACKS 4000000

struct settings {
    uint64_t max_stacks; /* 0 when not given */
    bool inlines;
};

static const struct tf_report reports[] = {
    { TF_KIND_REPORT, TF_REPORT_NO_COUNTS, "functions",
      "self and inclusive instructions, and calls, of each function", tf_report_functions },
    { TF_KIND_REPORT, TF_REPORT_NO_COUNTS, "calls", "calls from each caller to each callee",
      tf_report_calls },
    { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS, "callgrind",
      "a profile for KCachegrind and callgrind_annotate", tf_export_callgrind },
    { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS | TF_REPORT_BINARY, "pprof", "a profile for pprof",
      tf_export_pprof },
    { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS, "folded", "call stacks for a flame graph",
      tf_export_folded },
    { 0 },
};

static struct settings *settings_of(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_calls_group);
}

uint64_t tf_max_stacks(const struct tf_options *options)
{
    uint64_t given = settings_of(options)->max_stacks;
    return given ? given : DEFAULT_MAX_STACKS;
}

static gboolean take_max_stacks(const char *name, const char *value, void *data, GError **error)
{
    uint64_t *limit = &settings_of(data)->max_stacks;
    *limit = UINT64_MAX;
    return g_ascii_strcasecmp(value, "all") == 0 || (tr_parse_count(value, limit) && *limit) ||
           tf_fail_usage(error, "%s '%s': expected a number from 1 up, or all", name, value);
}

bool tf_shows_inlines(const struct tf_options *options)
{
    return settings_of(options)->inlines;
}

static gboolean take_inlines(const char *name G_GNUC_UNUSED, const char *value G_GNUC_UNUSED,
                             void *data, GError **error)
{
    settings_of(data)->inlines = true;
    return tf_options_choose_report(data, tf_report_find(TF_KIND_REPORT, "functions", NULL),
                                    NULL) ||
           tf_fail_usage(error, "--inlines is only for --report functions");
}

static const GOptionEntry option_table[] = {
    { "inlines", 0, TF_OPTION_SWITCH(take_inlines),
      "In --report functions, give inlined functions rows", NULL },
    { "max-stacks", 0, TF_OPTION_VALUE(take_max_stacks), "Prune call stacks beyond N, or keep all",
      "N" },
    G_OPTION_ENTRY_NULL,
};

static bool check(struct tf_options *options, GError **error)
{
    const char *name = options->report ? options->report->name : "";
    if (settings_of(options)->inlines && options->old_path)
        return tf_fail_usage(error, "--diff compares real functions only, so not with --inlines");
    if (settings_of(options)->inlines && tf_cycles_asked(options))
        return tf_fail_usage(error,
                             "cycles are for real functions only, so not with --inlines; "
                             "--function NAME --cycles takes in a function's inlined copies");
    return !settings_of(options)->max_stacks ||
           g_strv_contains((const char *[]){ "folded", "pprof", "html", NULL }, name) ||
           tf_fail_usage(error, "--max-stacks needs --export folded, pprof or html");
}

const struct tf_report_group tf_calls_group = {
    .reports = reports,
    .options = option_table,
    .settings_nbytes = sizeof(struct settings),
    .check = check,
};
