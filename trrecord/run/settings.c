/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "settings.h"

#include <inttypes.h>

#include "guest/protocol/requests.h"
#include "trrecord/machine/emulator.h"

static void add_metadata(GString *list, const struct rec_options *options,
                         const struct rec_job *job, const struct rec_parts *parts)
{
    for (char **arg = options->command; *arg; arg++)
        rec_list_add(list, "fact=command=%s", *arg);
    rec_list_add(list, "fact=cpu=%s", options->cpu->name);
    rec_list_add(list, "fact=memory=%" PRIu64, options->memory_nbytes);
    rec_list_add(list, "fact=stack=%" PRIu64, options->stack_nbytes);
    rec_list_add(list, "fact=seed=%" PRIu64, options->seed);
    if (options->tty)
        rec_list_add(list, "fact=tty=" G_STRINGIFY(TR_TTY_COLUMNS) "x" G_STRINGIFY(TR_TTY_ROWS));
    for (char **variable = job->variables; *variable; variable++)
        rec_list_add(list, "fact=env=%s", *variable);
    rec_list_add(list, "fact=kernel=%s", parts->kernel_release);
    rec_list_add(list, "fact=guest=%s", parts->guest_id);
    rec_list_add(list, "fact=emulator=%s", parts->bochs_id);
}

static void add_scope(GString *list, const struct rec_options *options)
{
    if (options->max_instructions)
        rec_list_add(list, "max_instructions=%" PRIu64, options->max_instructions);
    if (options->only_regions)
        rec_list_add(list, "only_regions=1");
    if (options->kernel)
        rec_list_add(list, "kernel=1");
    if (options->runs_on)
        rec_list_add(list, "run_on=1");
    if (options->mem)
        rec_list_add(list, "mem=1");
    if (options->physical)
        rec_list_add(list, "physical=1");
    for (guint i = 0; i < options->probes->len; i++)
        rec_list_add(list, "probe=%s", (char *)options->probes->pdata[i]);
    for (guint i = 0; i < options->ranges->len; i++)
        rec_list_add(list, "range=%s", (char *)options->ranges->pdata[i]);
    for (guint i = 0; i < options->windows->len; i++) {
        const struct rec_window *window = &g_array_index(options->windows, struct rec_window, i);
        rec_list_add(list, "window=%" PRIu64 ",%" PRIu64, window->first, window->count);
    }
}

GString *rec_settings_for_run(const struct rec_options *options, const struct rec_job *job,
                              const struct rec_parts *parts)
{
    GString *list = g_string_new(NULL);
    rec_list_add(list, "snapshot=" REC_FD_PATH, REC_FD_SNAPSHOT);
    if (!options->no_trace)
        rec_list_add(list, "trace_fd=%d", REC_FD_TRACE);
    rec_list_add(list, "children=%d", options->children);
    rec_list_add(list, "seed=%" PRIu64, options->seed);
    rec_list_add_engine(list, options->interprets);
    add_scope(list, options);
    add_metadata(list, options, job, parts);
    return list;
}

void rec_settings_add_engine_report(GString *list)
{
    const char *path = g_getenv("TRFILTER_ENGINE_REPORT");
    if (!path || !*path)
        return;
    /* trbochs runs in another directory. */
    g_autofree char *here = g_path_is_absolute(path) ? g_strdup("/") : g_get_current_dir();
    g_autofree char *absolute = g_build_filename(here, path, NULL);
    rec_list_add(list, "engine_report=%s", absolute);
}
