/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "settings.h"

#include <inttypes.h>

#include "emulator.h"

static void add_facts(GString *list, const struct tr_options *options, const struct tr_job *job,
                      const struct tr_parts *parts)
{
    for (char **arg = options->command; *arg; arg++)
        tr_list_add(list, "fact=command=%s", *arg);
    tr_list_add(list, "fact=cpu=%s", options->cpu->name);
    tr_list_add(list, "fact=memory=%" PRIu64, options->memory_nbytes);
    tr_list_add(list, "fact=stack=%" PRIu64, options->stack_nbytes);
    tr_list_add(list, "fact=seed=%" PRIu64, options->seed);
    for (char **variable = job->variables; *variable; variable++)
        tr_list_add(list, "fact=env=%s", *variable);
    tr_list_add(list, "fact=kernel=%s", parts->kernel_release);
    tr_list_add(list, "fact=guest=%s", parts->guest_id);
}

GString *tr_settings_for_run(const struct tr_options *options, const struct tr_job *job,
                             const struct tr_parts *parts)
{
    GString *list = g_string_new(NULL);
    tr_list_add(list, "snapshot=" TR_FD_PATH, TR_FD_SNAPSHOT);
    tr_list_add(list, "trace_fd=%d", TR_FD_TRACE);
    tr_list_add(list, "children=%d", options->children);
    tr_list_add(list, "seed=%" PRIu64, options->seed);
    if (options->max_instructions)
        tr_list_add(list, "max_instructions=%" PRIu64, options->max_instructions);
    for (guint i = 0; i < options->ranges->len; i++)
        tr_list_add(list, "range=%s", (char *)options->ranges->pdata[i]);
    add_facts(list, options, job, parts);
    return list;
}
