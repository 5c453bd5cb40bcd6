/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "common/text.h"
#include "output.h"
#include "views.h"

static void say_caveats(const struct tr_profile *profile)
{
    const struct tr_options *options = profile->options;
    if (options->view->flags & TR_VIEW_SHOWS_CAVEATS && options->format == TR_FORMAT_TEXT)
        return;
    for (guint i = 0; i < profile->caveats->len; i++)
        tr_say("warning: %s", (const char *)profile->caveats->pdata[i]);
}

static bool write_view(const struct tr_options *options, FILE *file, GError **error)
{
    if (options->view->flags & TR_VIEW_BINARY && isatty(fileno(file)))
        return tr_fail_usage(error, "%s is binary; name a file with -o", options->view->name);
    g_autoptr(tr_profile) profile = tr_profile_open(options->traces[0], options, error);
    if (!profile)
        return false;
    if (profile->pick_note)
        tr_say("%s", profile->pick_note);
    say_caveats(profile);
    struct tr_outlet outlet = { .file = file,
                                .format = options->format,
                                .top = options->top,
                                .all_spaces = profile->selection.space == TR_NONE };
    return options->view->write(profile, &outlet, error);
}

static bool spares_inputs(const struct tr_options *options, GError **error)
{
    for (char **trace = options->traces; *trace; trace++)
        if (!tr_output_spares(options->output_path, *trace, error))
            return false;
    return tr_output_spares(options->output_path, options->elf_path, error);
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
    return output && write_view(options, tr_output_file(output), error) &&
           tr_output_commit(output, error);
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
