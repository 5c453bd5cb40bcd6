/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The file of -o. What was there stays until the new contents are whole. */
#ifndef FILTER_PRINT_OUTPUT_FILE_H
#define FILTER_PRINT_OUTPUT_FILE_H

#include <stdio.h>

#include "filter/base/failure.h"

typedef struct tf_output_file tf_output_file;

/* Fails if writing to `path` would replace `input`, where "-" is standard input. NULL passes. */
bool tf_output_file_spares(const char *path, const char *input, GError **error);

/* NULL and "-" mean standard output. One may be open at a time. NULL on failure. */
tf_output_file *tf_output_file_open(const char *path, GError **error);
FILE *tf_output_file_stream(const tf_output_file *output);
/* Fails if any write did. */
bool tf_output_file_commit(tf_output_file *output, GError **error);
/* Discards what was not committed. */
void tf_output_file_free(tf_output_file *output);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_output_file, tf_output_file_free)

#endif
