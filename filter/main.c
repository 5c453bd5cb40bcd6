/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "common/text.h"
#include "filter/base/warning.h"
#include "filter/print/output_file.h"
#include "filter/profile/report_group.h"
#include "filter/reports/counts/summary.h"
#include "filter/reports/diff/diff.h"

/* The diff comes last, since it takes the place of the report that the others check. */
const struct tf_report_group *const tf_report_groups[] = {
    &tf_counts_group,
    &tf_select_group,
    &tf_calls_group,
    &tf_code_group,
    &tf_html_group,
    &tf_marks_group,
    &tf_study_group,
    &tf_cost_group,
    &tf_diverge_group,
    &tf_diff_group,
    NULL,
};

static void say_warnings(const tf_profile *profile)
{
    const struct tf_options *options = profile->options;
    if (profile->pick_note)
        tr_say("%s", profile->pick_note);
    if (options->report->flags & TF_REPORT_SHOWS_WARNINGS &&
        tf_format_is_for_people(options->format))
        return;
    if (profile->diff) {
        const json_t *warnings = json_object_get(profile->diff->result, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++)
            tf_warn("%s", json_string_value(json_array_get(warnings, i)));
        return;
    }
    for (guint i = 0; profile->trace && i < profile->warnings->len; i++)
        tf_warn("%s", (const char *)profile->warnings->pdata[i]);
}

/* The gate of --fail-above comes last, so that the report of a regression is kept. */
static bool write_profile(tf_profile *profile, struct tf_output *output, tf_output_file *file,
                          GError **error)
{
    const struct tf_options *options = profile->options;
    struct tf_diff *diff = NULL;
    if (options->old_path && !(diff = tf_diff_new(profile, error)))
        return false;
    profile->diff = diff;
    say_warnings(profile);
    output->all_processes = profile->selection.process == TR_NONE;
    bool done = options->report->write(profile, output, error) &&
                (!profile->trace || tf_profile_warn_after_report(profile, error)) &&
                tf_output_file_commit(file, error) && (!diff || tf_diff_judge(diff, error));
    tf_diff_free(diff);
    return done;
}

static bool write_report(const struct tf_options *options, tf_output_file *file, GError **error)
{
    struct tf_output output = { .file = tf_output_file_stream(file),
                                .format = options->format,
                                .top = options->top };
    if (options->report->flags & TF_REPORT_BINARY && isatty(fileno(output.file)))
        return tf_fail_usage(error, "%s is binary; name a file with -o", options->report->name);
    if (options->traces[1])
        return tf_report_summaries(options, &output, error) && tf_output_file_commit(file, error);
    const char *path = options->traces[0];
    if (tf_is_folder(path))
        return write_profile(&(tf_profile){ options, path, .fd = -1 }, &output, file, error);
    g_autoptr(tf_profile) profile = tf_profile_open(path, options, error);
    return profile && write_profile(profile, &output, file, error);
}

static bool spares_inputs(const struct tf_options *options, GError **error)
{
    for (char **trace = options->traces; *trace; trace++)
        if (!tf_output_file_spares(options->output_path, *trace, error))
            return false;
    return tf_output_file_spares(options->output_path, options->elf_path, error) &&
           tf_output_file_spares(options->output_path, options->old_path, error);
}

static bool reply(const char *text, GError **error)
{
    g_autoptr(tf_output_file) file = tf_output_file_open(NULL, error);
    fputs(text, tf_output_file_stream(file));
    return tf_output_file_commit(file, error);
}

static bool act(const struct tf_options *options, GError **error)
{
    if (options->reply)
        return reply(options->reply, error);
    if (!spares_inputs(options, error))
        return false;
    g_autoptr(tf_output_file) file = tf_output_file_open(options->output_path, error);
    return file && write_report(options, file, error);
}

/* Or else a file would take a closed stream's number, and get its messages. Writes still fail. */
static void reserve_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_set_prgname("trfilter");
    reserve_streams();
    struct tf_options options;
    g_autoptr(GError) error = NULL;
    bool done = tf_options_parse(&options, argv, &error) && act(&options, &error);
    tf_options_clear(&options);
    if (done)
        return TF_EXIT_DONE;
    tr_say("%s", error->message);
    return error->domain == TF_FAILURE ? error->code : TF_EXIT_FAILURE;
}
