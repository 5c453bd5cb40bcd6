/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "common/text.h"
#include "filter/print/output_file.h"
#include "filter/profile/report_group.h"
#include "filter/reports/counts/summary.h"
#include "filter/reports/diff/diff.h"

const struct tr_report_group *const tr_report_groups[] = {
    &tr_counts_group, &tr_select_group, &tr_calls_group,
    &tr_diff_group,  &tr_code_group,   &tr_html_group,
    &tr_marks_group, &tr_study_group,  NULL,
};

static void say_warnings(const tr_profile *profile)
{
    const struct tr_options *options = profile->options;
    if (profile->pick_note)
        tr_say("%s", profile->pick_note);
    if (options->report->flags & TR_REPORT_SHOWS_WARNINGS && options->format == TR_FORMAT_TEXT)
        return;
    if (profile->diff) {
        const json_t *warnings = json_object_get(profile->diff->report, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++)
            tr_say("warning: %s", json_string_value(json_array_get(warnings, i)));
        return;
    }
    for (guint i = 0; i < profile->warnings->len; i++)
        tr_say("warning: %s", (const char *)profile->warnings->pdata[i]);
}

/* A limit is judged last, so that the report of a regression is kept. */
static bool write_one(const struct tr_options *options, struct tr_output *output, tr_output_file *file,
                      GError **error)
{
    g_autoptr(tr_profile) profile = tr_profile_open(options->traces[0], options, error);
    struct tr_diff *diff = NULL;
    if (!profile || (options->old_path && !(diff = tr_diff_new(profile, error))))
        return false;
    profile->diff = diff;
    say_warnings(profile);
    output->all_processes = profile->selection.process == TR_NONE;
    bool done = options->report->write(profile, output, error) && tr_output_file_commit(file, error) &&
                (!diff || tr_diff_judge(diff, options, error));
    tr_diff_free(diff);
    return done;
}

static bool write_report(const struct tr_options *options, tr_output_file *file, GError **error)
{
    struct tr_output output = { .file = tr_output_file_stream(file),
                                .format = options->format,
                                .top = options->top };
    if (options->report->flags & TR_REPORT_BINARY && isatty(fileno(output.file)))
        return tr_fail_usage(error, "%s is binary; name a file with -o", options->report->name);
    if (options->traces[1])
        return tr_report_summaries(options, &output, error) && tr_output_file_commit(file, error);
    return write_one(options, &output, file, error);
}

static bool spares_inputs(const struct tr_options *options, GError **error)
{
    for (char **trace = options->traces; *trace; trace++)
        if (!tr_output_file_spares(options->output_path, *trace, error))
            return false;
    return tr_output_file_spares(options->output_path, options->elf_path, error) &&
           tr_output_file_spares(options->output_path, options->old_path, error);
}

static bool reply(const char *text, GError **error)
{
    g_autoptr(tr_output_file) file = tr_output_file_open(NULL, error);
    fputs(text, tr_output_file_stream(file));
    return tr_output_file_commit(file, error);
}

static bool act(const struct tr_options *options, GError **error)
{
    if (options->reply)
        return reply(options->reply, error);
    if (!spares_inputs(options, error))
        return false;
    g_autoptr(tr_output_file) file = tr_output_file_open(options->output_path, error);
    return file && write_report(options, file, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_set_prgname("trfilter");
    struct tr_options options;
    g_autoptr(GError) error = NULL;
    bool done = tr_options_parse(&options, argv, &error) && act(&options, &error);
    tr_options_clear(&options);
    if (done)
        return TR_EXIT_DONE;
    tr_say("%s", error->message);
    return error->domain == TR_FAILURE ? error->code : TR_EXIT_FAILURE;
}
