/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns --skip, --limit and --simpoints into the windows of instructions to log. */
#ifndef TRRECORD_RUN_WINDOWS_H
#define TRRECORD_RUN_WINDOWS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct rec_window {
    uint64_t first, count;
};

/* Each is 0 or NULL unless it was given. */
struct rec_window_options {
    uint64_t skip, limit, interval, warmup;
    const char *simpoints_path;
};

/* Appends struct rec_window, or says what is wrong and returns false. */
bool rec_windows_choose(const struct rec_window_options *options, GArray *windows);

#endif
