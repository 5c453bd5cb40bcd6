/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The record that holds a chunk's items, in order. */
#ifndef LIBTRACE_CODEC_SEQUENCE_CODER_H
#define LIBTRACE_CODEC_SEQUENCE_CODER_H

#include "libtrace/format/paths.h"

/* The paths from number `first_new` on are this chunk's own. The caller frees the payload. */
struct tr_bytes *tr_sequence_encode(const struct tr_paths *paths, uint32_t first_new,
                                    const tr_item *items, size_t nitems);

struct tr_sequence_decoder;

/* Borrows `paths`. Once they are emptied, it must be reset. */
struct tr_sequence_decoder *tr_sequence_decoder_new(struct tr_paths *paths);
void tr_sequence_decoder_reset(struct tr_sequence_decoder *decoder);
void tr_sequence_decoder_free(struct tr_sequence_decoder *decoder);

/*
 * Appends to `items`. The chunk's own paths go from `first_new` up to `end_new`; the dictionary may
 * have later ones. NULL, or the cause of failure. Lone steps' operands are unchecked.
 */
const char *tr_sequence_decode(struct tr_sequence_decoder *decoder, uint32_t first_new,
                               uint32_t end_new, const struct tr_bytes *payload,
                               struct tr_array *items);

#endif
