/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a report goes, and in what format. */
#ifndef FILTER_PRINT_OUTPUT_H
#define FILTER_PRINT_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum tf_format { TF_FORMAT_TEXT, TF_FORMAT_CSV, TF_FORMAT_JSON, TF_FORMAT_MARKDOWN };

/* Those formats show the same rows and columns. */
static inline bool tf_format_is_for_people(enum tf_format format)
{
    return format == TF_FORMAT_TEXT || format == TF_FORMAT_MARKDOWN;
}

#define TF_ALL_ROWS UINT64_MAX

struct tf_output {
    FILE *file; /* checked for errors once, by whoever closes it */
    enum tf_format format;
    uint64_t top;       /* most rows in a table; 0 for the format's default */
    bool all_processes; /* rows must say which process they belong to */
    bool brief;         /* text shares the screen: long names are cut, and no footer follows */
};

#endif
