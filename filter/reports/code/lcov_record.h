/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One source file's record in an lcov tracefile. */
#ifndef FILTER_REPORTS_CODE_LCOV_RECORD_H
#define FILTER_REPORTS_CODE_LCOV_RECORD_H

#include <stdio.h>

#include "filter/source/coverage.h"
#include "filter/source/function_coverage.h"

/* Both are in order of line. It writes nothing if there is no line up to `last_line`. */
void tf_lcov_write_record(const char *path, const struct tf_covered_file *file,
                          const GArray *functions, uint32_t last_line, FILE *out);

#endif
