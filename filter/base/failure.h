/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Failures travel as a GError whose code is the exit status. Only main() prints them. */
#ifndef FILTER_BASE_FAILURE_H
#define FILTER_BASE_FAILURE_H

#include <glib.h>
#include <stdbool.h>

enum tr_exit { TR_EXIT_DONE, TR_EXIT_FAILURE, TR_EXIT_USAGE, TR_EXIT_OVER_LIMIT };

#define TR_FAILURE g_quark_from_static_string("trfilter")

/* Both are false, for `return tr_fail(...)`. */
#define tr_fail(error, ...) (g_set_error(error, TR_FAILURE, TR_EXIT_FAILURE, __VA_ARGS__), false)
#define tr_fail_usage(error, ...)                                                                  \
    (g_set_error(error, TR_FAILURE, TR_EXIT_USAGE, __VA_ARGS__), false)

#endif
