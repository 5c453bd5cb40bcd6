/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "windows.h"

#include "common/simpoints.h"
#include "common/text.h"

static const char *conflict(const struct rec_window_options *options)
{
    if (!options->simpoints_path)
        return options->interval || options->warmup
                   ? "--interval and --warmup go with --simpoints FILE"
                   : NULL;
    if (options->skip || options->limit)
        return "--simpoints chooses the windows itself; leave out --skip and --limit";
    return options->interval ? NULL : "--simpoints needs --interval N, as given to --export bbv";
}

static void add_window(GArray *windows, uint64_t first, uint64_t count)
{
    struct rec_window window = { first, count };
    g_array_append_val(windows, window);
}

static bool add_simpoints(const struct rec_window_options *options, GArray *windows)
{
    g_autofree char *problem = NULL;
    g_autoptr(GArray) points =
        tr_simpoints_read(options->simpoints_path, options->interval, options->warmup, &problem);
    if (!points) {
        tr_say("%s", problem);
        return false;
    }
    for (unsigned i = 0; i < points->len; i++) {
        const struct tr_simpoint *point = &g_array_index(points, struct tr_simpoint, i);
        add_window(windows, point->first, point->count);
    }
    return true;
}

bool rec_windows_choose(const struct rec_window_options *options, GArray *windows)
{
    const char *problem = conflict(options);
    if (problem) {
        tr_say("%s", problem);
        return false;
    }
    if (options->skip || options->limit)
        add_window(windows, options->skip, options->limit ? options->limit : UINT64_MAX);
    return !options->simpoints_path || add_simpoints(options, windows);
}
