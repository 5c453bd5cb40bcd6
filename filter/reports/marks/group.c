/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a program marked: regions, events and LLVM IR. */
#include "filter/profile/report_group.h"

#include "filter/reports/counts/reports.h"
#include "region_sums.h"
#include "reports.h"
#include "selector.h"

static const struct tf_report reports[] = {
    { TF_KIND_REPORT, TF_REPORT_NO_COUNTS, "regions",
      "entries and instructions of each marked region", tf_report_regions },
    { TF_KIND_REPORT, TF_REPORT_NO_COUNTS, "events",
      "strings and values that the program or a probe logged", tf_report_events },
    { TF_KIND_REPORT, TF_REPORT_NO_COUNTS, "ir",
      "LLVM IR instructions, in a program marked by trir", tf_report_ir },
    { TF_KIND_EXPORT, TF_REPORT_NO_COUNTS, "chrome",
      "a timeline of regions, events and calls for Perfetto", tf_export_chrome },
    { 0 },
};

static struct tf_marks_settings *settings_of(const struct tf_options *options)
{
    return tf_options_settings(options, &tf_marks_group);
}

static gboolean take_region(const char *name G_GNUC_UNUSED, const char *value, void *data,
                            GError **error G_GNUC_UNUSED)
{
    struct tf_marks_settings *settings = settings_of(data);
    if (!settings->regions)
        settings->regions = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(settings->regions, g_strdup(value));
    return true;
}

static gboolean take_ir_by(const char *name, const char *value, void *data, GError **error)
{
    static const char *const words[] = {
        [TF_IR_BY_BLOCK] = "block", [TF_IR_BY_FUNCTION] = "function", [TF_IR_BY_OPCODE] = "opcode"
    };
    struct tf_marks_settings *settings = settings_of(data);
    settings->has_ir_by = true;
    for (settings->ir_by = 0; settings->ir_by < G_N_ELEMENTS(words); settings->ir_by++)
        if (g_ascii_strcasecmp(value, words[settings->ir_by]) == 0)
            return true;
    return tf_fail_usage(error, "%s '%s': expected block, function or opcode", name, value);
}

static const GOptionEntry option_table[] = {
    { "region", 0, TF_OPTION_VALUE(take_region), "Only this marked region", "NAME" },
    { "ir-by", 0, TF_OPTION_VALUE(take_ir_by), "Rows of --report ir: block, function or opcode",
      "WHAT" },
    G_OPTION_ENTRY_NULL,
};

static bool check(struct tf_options *options, GError **error)
{
    return !settings_of(options)->has_ir_by || options->report->write == tf_report_ir ||
           tf_fail_usage(error, "--ir-by needs --report ir");
}

/* Warnings cost a walk, so they are for the overview and the reports that show regions. */
static bool prepare(tf_profile *profile, GError **error)
{
    const GPtrArray *names = settings_of(profile->options)->regions;
    if (names)
        return tf_select_regions(profile, names, error);
    const struct tf_options *options = profile->options;
    bool compares_regions = options->subject && options->subject->write == tf_report_regions;
    tf_report_writer *write = compares_regions ? tf_report_regions : options->report->write;
    if (write != tf_report_regions && write != tf_report_events && write != tf_report_ir &&
        tf_profile_number(profile, "only_regions"))
        g_ptr_array_add(profile->warnings, g_strdup("only regions were logged: what ran outside "
                                                    "them is in the total, but in no function"));
    if (write != tf_report_regions && write != tf_export_chrome && write != tf_report_overview)
        return true;
    g_autoptr(tf_regions) regions = tf_regions_new(profile, error);
    return regions && tf_regions_warn(profile, regions, NULL, error);
}

static uint64_t count_events(const tf_profile *profile)
{
    uint64_t nevents = 0;
    for (uint32_t i = 0; i < profile->tables->marks->len; i++) {
        const struct tr_mark *mark = tr_mark_at(profile->tables, i);
        if (tf_mark_is_event(mark) && tf_selection_has_process(&profile->selection, mark->process))
            nevents += tr_tally_mark(tr_trace_tally(profile->trace), i);
    }
    return nevents;
}

static json_t *count_if_any(uint64_t count)
{
    return count ? tf_cell_count(count) : json_null();
}

/* `regions` and `events` are named after their reports, and tell of the whole process. */
static bool summarize(const tf_profile *profile, json_t *summary, GError **error)
{
    g_autoptr(tf_regions) regions = tf_regions_new(profile, error);
    bool has_ir = tf_has_mark(profile, TR_MARK_IR);
    uint64_t ninsns = 0;
    if (!regions || (has_ir && !tf_ir_total(profile, &ninsns, error)))
        return false;
    json_object_set_new(summary, "ir_instructions", has_ir ? tf_cell_count(ninsns) : json_null());
    json_object_set_new(summary, "regions", count_if_any(regions->list->len));
    json_object_set_new(summary, "events", count_if_any(count_events(profile)));
    return true;
}

static void clear_settings(void *data)
{
    g_clear_pointer(&((struct tf_marks_settings *)data)->regions, g_ptr_array_unref);
}

const struct tf_report_group tf_marks_group = { .reports = reports,
                                                .options = option_table,
                                                .settings_nbytes = sizeof(struct tf_marks_settings),
                                                .clear_settings = clear_settings,
                                                .check = check,
                                                .prepare = prepare,
                                                .summarize = summarize };
