/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "settings.h"

#include <inttypes.h>

#include "guest/protocol/requests.h"
#include "trrecord/machine/emulator.h"

static void add_metadata(GString *list, const struct tr_options *options, const struct tr_job *job,
                      const struct tr_parts *parts)
{
    for (char **arg = options->command; *arg; arg++)
        tr_list_add(list, "fact=command=%s", *arg);
    tr_list_add(list, "fact=cpu=%s", options->cpu->name);
    tr_list_add(list, "fact=memory=%" PRIu64, options->memory_nbytes);
    tr_list_add(list, "fact=stack=%" PRIu64, options->stack_nbytes);
    tr_list_add(list, "fact=seed=%" PRIu64, options->seed);
    if (options->tty)
        tr_list_add(list, "fact=tty=" G_STRINGIFY(TR_TTY_COLUMNS) "x" G_STRINGIFY(TR_TTY_ROWS));
    for (char **variable = job->variables; *variable; variable++)
        tr_list_add(list, "fact=env=%s", *variable);
    tr_list_add(list, "fact=kernel=%s", parts->kernel_release);
    tr_list_add(list, "fact=guest=%s", parts->guest_id);
}

static void add_scope(GString *list, const struct tr_options *options)
{
    if (options->max_instructions)
        tr_list_add(list, "max_instructions=%" PRIu64, options->max_instructions);
    if (options->only_regions)
        tr_list_add(list, "only_regions=1");
    if (options->mem)
        tr_list_add(list, "mem=1");
    for (guint i = 0; i < options->ranges->len; i++)
        tr_list_add(list, "range=%s", (char *)options->ranges->pdata[i]);
    for (guint i = 0; i < options->windows->len; i++) {
        const struct tr_window *window = &g_array_index(options->windows, struct tr_window, i);
        tr_list_add(list, "window=%" PRIu64 ",%" PRIu64, window->first, window->count);
    }
}

GString *tr_settings_for_run(const struct tr_options *options, const struct tr_job *job,
                             const struct tr_parts *parts)
{
    GString *list = g_string_new(NULL);
    tr_list_add(list, "snapshot=" TR_FD_PATH, TR_FD_SNAPSHOT);
    if (!options->no_trace)
        tr_list_add(list, "trace_fd=%d", TR_FD_TRACE);
    tr_list_add(list, "children=%d", options->children);
    tr_list_add(list, "seed=%" PRIu64, options->seed);
    add_scope(list, options);
    add_metadata(list, options, job, parts);
    return list;
}
