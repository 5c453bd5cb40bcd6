/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A report's warnings, which a diff takes for its own. */
#ifndef FILTER_BASE_WARNING_H
#define FILTER_BASE_WARNING_H

#include <glib.h>

/* To standard error, unless they are being collected. */
void tf_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Until it is called with NULL, each warning is a new string in `texts`. */
void tf_warnings_collect(GPtrArray *texts);

#endif
