/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two records that hold a chunk's steps: its new paths, and its sequence of items. */
#ifndef LIBTRACE_CODEC_PATH_CODER_H
#define LIBTRACE_CODEC_PATH_CODER_H

#include "libtrace/format/paths.h"

/* The payload for the paths from number `first` on. The caller frees it. */
GString *tr_path_encode_definitions(struct tr_paths *paths, uint32_t first);
/* NULL, or the cause of failure. */
const char *tr_path_decode_definitions(struct tr_paths *paths, const GString *payload);

/* The paths from number `first_new` on are this chunk's own. The caller frees the payload. */
GString *tr_path_encode_sequence(const struct tr_paths *paths, uint32_t first_new,
                                 const tr_item *items, size_t nitems);

/* Finds paths by context and rank. */
struct tr_successors;

struct tr_successors *tr_successors_new(void);
void tr_successors_free(struct tr_successors *successors);
/* After the dictionary was emptied. */
void tr_successors_forget(struct tr_successors *successors);

/* Replaces what `items` holds. NULL, or the cause of failure. Lone steps are not checked. */
const char *tr_path_decode_sequence(struct tr_successors *successors, const struct tr_paths *paths,
                                    uint32_t first_new, const GString *payload, GArray *items);

#endif
