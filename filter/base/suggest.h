/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Failures that offer names near the one that was not found. */
#ifndef FILTER_BASE_SUGGEST_H
#define FILTER_BASE_SUGGEST_H

#include "failure.h"

/* For the caller to free: "; did you mean a or b?", or "" when none of `names` (char *) is near. */
char *tf_suggest(const char *wanted, const GPtrArray *names);

#endif
