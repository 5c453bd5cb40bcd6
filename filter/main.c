/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "common/text.h"
#include "filter/print/output_file.h"
#include "filter/profile/report_group.h"
#include "filter/reports/counts/summary.h"
#include "filter/reports/diff/diff.h"

const struct tr_family *const tr_families[] = {
    &tr_basic_family, &tr_select_family, &tr_calls_family,
    &tr_diff_family,  &tr_code_family,   &tr_html_family,
    &tr_marks_family, &tr_study_family,  NULL,
};

static void say_caveats(const tr_profile *profile)
{
    const struct tr_options *options = profile->options;
    if (profile->pick_note)
        tr_say("%s", profile->pick_note);
    if (options->view->flags & TR_VIEW_SHOWS_CAVEATS && options->format == TR_FORMAT_TEXT)
        return;
    if (profile->diff) {
        const json_t *warnings = json_object_get(profile->diff->report, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++)
            tr_say("warning: %s", json_string_value(json_array_get(warnings, i)));
        return;
    }
    for (guint i = 0; i < profile->caveats->len; i++)
        tr_say("warning: %s", (const char *)profile->caveats->pdata[i]);
}

/* A limit is judged last, so that the report of a regression is kept. */
static bool write_one(const struct tr_options *options, struct tr_outlet *outlet, tr_output *output,
                      GError **error)
{
    g_autoptr(tr_profile) profile = tr_profile_open(options->traces[0], options, error);
    struct tr_diff *diff = NULL;
    if (!profile || (options->old_path && !(diff = tr_diff_new(profile, error))))
        return false;
    profile->diff = diff;
    say_caveats(profile);
    outlet->all_spaces = profile->selection.space == TR_NONE;
    bool done = options->view->write(profile, outlet, error) && tr_output_commit(output, error) &&
                (!diff || tr_diff_judge(diff, options, error));
    tr_diff_free(diff);
    return done;
}

static bool write_view(const struct tr_options *options, tr_output *output, GError **error)
{
    struct tr_outlet outlet = { .file = tr_output_file(output),
                                .format = options->format,
                                .top = options->top };
    if (options->view->flags & TR_VIEW_BINARY && isatty(fileno(outlet.file)))
        return tr_fail_usage(error, "%s is binary; name a file with -o", options->view->name);
    if (options->traces[1])
        return tr_report_summaries(options, &outlet, error) && tr_output_commit(output, error);
    return write_one(options, &outlet, output, error);
}

static bool spares_inputs(const struct tr_options *options, GError **error)
{
    for (char **trace = options->traces; *trace; trace++)
        if (!tr_output_spares(options->output_path, *trace, error))
            return false;
    return tr_output_spares(options->output_path, options->elf_path, error) &&
           tr_output_spares(options->output_path, options->old_path, error);
}

static bool reply(const char *text, GError **error)
{
    g_autoptr(tr_output) output = tr_output_open(NULL, error);
    fputs(text, tr_output_file(output));
    return tr_output_commit(output, error);
}

static bool run(const struct tr_options *options, GError **error)
{
    if (options->reply)
        return reply(options->reply, error);
    if (!spares_inputs(options, error))
        return false;
    g_autoptr(tr_output) output = tr_output_open(options->output_path, error);
    return output && write_view(options, output, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_set_prgname("trfilter");
    struct tr_options options;
    g_autoptr(GError) error = NULL;
    bool done = tr_options_parse(&options, argv, &error) && run(&options, &error);
    tr_options_clear(&options);
    if (done)
        return TR_EXIT_DONE;
    tr_say("%s", error->message);
    return error->domain == TR_FAILURE ? error->code : TR_EXIT_FAILURE;
}
