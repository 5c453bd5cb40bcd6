/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Failures travel as a GError whose code is the exit status. Only main() prints them. */
#ifndef FILTER_BASE_FAILURE_H
#define FILTER_BASE_FAILURE_H

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>

enum tf_exit { TF_EXIT_DONE, TF_EXIT_FAILURE, TF_EXIT_USAGE, TF_EXIT_OVER_LIMIT };

#define TF_FAILURE g_quark_from_static_string("trfilter")

/* Both are false, for `return tf_fail(...)`. */
#define tf_fail(error, ...) (g_set_error(error, TF_FAILURE, TF_EXIT_FAILURE, __VA_ARGS__), false)
#define tf_fail_usage(error, ...)                                                                  \
    (g_set_error(error, TF_FAILURE, TF_EXIT_USAGE, __VA_ARGS__), false)
/* `cause` is a struct tr_error. */
#define tf_fail_reading(error, cause)                                                              \
    tf_fail(error, "offset %" PRIu64 ": %s", (cause).offset, (cause).text)

#endif
