/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "logging.h"

void rec_logging_take(struct rec_logging *logging, struct rec_options *options)
{
    *logging = (struct rec_logging){ .ranges = options->ranges,
                                     .windows = options->windows,
                                     .children = options->children,
                                     .kernel = options->kernel,
                                     .only_regions = options->only_regions,
                                     .mem = options->mem,
                                     .physical = options->physical,
                                     .probes = options->probes };
    options->probes = g_ptr_array_new();
    options->ranges = g_ptr_array_new();
    options->windows = g_array_new(false, false, sizeof(struct rec_window));
    options->children = options->kernel = options->only_regions = options->mem = options->physical =
        false;
}

/* Format 1 does not say how far its run went. */
static bool reached(const struct rec_manifest *manifest, uint64_t ninstructions)
{
    return ninstructions &&
           (manifest->version == 1 || manifest->fingerprint.all.ninstructions >= ninstructions);
}

static bool stopped_after_windows(const struct rec_manifest *manifest,
                                  const struct rec_options *options)
{
    uint64_t end = 0;
    for (unsigned i = 0; i < options->windows->len; i++) {
        const struct rec_window *window = &g_array_index(options->windows, struct rec_window, i);
        if (window->count > UINT64_MAX - 1 - window->first)
            return false;
        end = MAX(end, window->first + window->count);
    }
    return !options->children && reached(manifest, end);
}

/* The whole run is repeated, since only that can be checked, so it must end where it did. */
const char *rec_logging_apply(struct rec_logging *logging, const struct rec_manifest *manifest,
                              struct rec_options *options)
{
    logging->adds_children = logging->children && !options->children;
    if ((logging->adds_children || logging->windows->len) &&
        stopped_after_windows(manifest, options))
        return "its run stopped after its windows, so a replay can have no others, and no "
               "--children; make the bundle without --limit or --simpoints";
    if (logging->adds_children && reached(manifest, options->max_instructions))
        return "its run stopped at --max-instructions, and --children would move that point";
    logging->differs = logging->adds_children || logging->ranges->len || logging->windows->len ||
                       (logging->kernel && !options->kernel) ||
                       (logging->only_regions && !options->only_regions) ||
                       (logging->mem && !options->mem) ||
                       (logging->physical && !options->physical) || logging->probes->len;
    if (logging->adds_children)
        options->max_instructions = 0;
    options->children |= logging->children;
    options->kernel |= logging->kernel;
    options->only_regions &= !logging->ranges->len && !logging->windows->len;
    options->only_regions |= logging->only_regions;
    options->mem |= logging->mem;
    options->physical |= logging->physical;
    if (logging->probes->len) {
        g_ptr_array_unref(options->probes);
        options->probes = g_ptr_array_ref(logging->probes);
    }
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
    g_ptr_array_unref(logging->probes);
    g_array_unref(logging->windows);
}
