/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The record that adds a chunk's new paths to the dictionary. */
#ifndef LIBTRACE_CODEC_PATH_CODER_H
#define LIBTRACE_CODEC_PATH_CODER_H

#include "libtrace/format/paths.h"

/* The payload for the paths from number `first` on. The caller frees it. */
struct tr_bytes *tr_paths_encode(struct tr_paths *paths, uint32_t first);
/* NULL, or the cause of failure. */
const char *tr_paths_decode(struct tr_paths *paths, const struct tr_bytes *payload);

#endif
