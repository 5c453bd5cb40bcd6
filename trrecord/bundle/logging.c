/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "logging.h"

void rec_logging_take(struct rec_logging *logging, struct rec_options *options)
{
    *logging = (struct rec_logging){ .ranges = options->ranges,
                                     .windows = options->windows,
                                     .children = options->children,
                                     .only_regions = options->only_regions,
                                     .mem = options->mem };
    options->ranges = g_ptr_array_new();
    options->windows = g_array_new(false, false, sizeof(struct rec_window));
    options->children = options->only_regions = options->mem = false;
}

static bool stopped_after_windows(const struct rec_options *options)
{
    const struct rec_window *windows = (const struct rec_window *)options->windows->data;
    return !options->children && options->windows->len && windows[0].count != UINT64_MAX;
}

/* The whole run is repeated, since only that can be checked, so it must end where it did. */
const char *rec_logging_apply(struct rec_logging *logging, struct rec_options *options)
{
    logging->adds_children = logging->children && !options->children;
    if ((logging->adds_children || logging->windows->len) && stopped_after_windows(options))
        return "its run stopped after its windows, so a replay can have no others, and no "
               "--children; make the bundle without --limit or --simpoints";
    if (logging->adds_children && options->max_instructions)
        return "its run stopped at --max-instructions, and --children would move that point";
    logging->differs = logging->adds_children || logging->ranges->len || logging->windows->len ||
                       (logging->only_regions && !options->only_regions) ||
                       (logging->mem && !options->mem);
    options->children |= logging->children;
    options->only_regions |= logging->only_regions;
    options->mem |= logging->mem;
    if (logging->ranges->len) {
        g_ptr_array_unref(options->ranges);
        options->ranges = g_ptr_array_ref(logging->ranges);
    }
    if (logging->windows->len) {
        g_array_unref(options->windows);
        options->windows = g_array_ref(logging->windows);
        options->runs_on = true;
    }
    return NULL;
}

void rec_logging_clear(struct rec_logging *logging)
{
    g_ptr_array_unref(logging->ranges);
    g_array_unref(logging->windows);
}
