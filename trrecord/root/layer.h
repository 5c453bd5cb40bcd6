/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Unpacks a tar file, which is not trusted, into a folder that nobody else can reach. */
#ifndef TRRECORD_ROOT_LAYER_H
#define TRRECORD_ROOT_LAYER_H

#include <stdbool.h>

#define REC_ROOT_MAX_FILES 2000000
#define REC_ROOT_TOO_LARGE "a root holds at most 2,000,000 files, and a tar file 32 GiB"

/* Returns NULL, or a message that the caller frees. Only an image's layers have whiteouts. */
char *rec_layer_unpack(const char *path, const char *folder, bool has_whiteouts);

#endif
