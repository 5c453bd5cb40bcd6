/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Codes physical addresses as changes to a page map, each just before the block that needs it. */
#ifndef LIBTRACE_CODEC_PAGE_CODER_H
#define LIBTRACE_CODEC_PAGE_CODER_H

#include "access_coder.h"
#include "libtrace/format/columns.h"
#include "libtrace/format/page_map.h"

struct tr_page_encoder;

/* Borrows both, which may change between calls. `pages` is where the steps' pages lie. */
struct tr_page_encoder *tr_page_encoder_new(const struct tr_tables *tables,
                                            const struct tr_page_map *pages);
void tr_page_encoder_free(struct tr_page_encoder *encoder);
/*
 * Takes at least one step, and returns how many. If fewer reach the chunk, it must end there.
 * `first` is as in struct tr_steps.
 */
size_t tr_page_encode(struct tr_page_encoder *encoder, const tr_step *steps, size_t nsteps,
                      const struct tr_access_lists *accesses, const uint32_t *first);
/* Whether the chunk must end after the step that was taken last. */
bool tr_page_encoder_is_full(const struct tr_page_encoder *encoder);
/* Returns the chunk's payload, which the caller frees, and starts the next. */
struct tr_bytes *tr_page_finish_encoding(struct tr_page_encoder *encoder);

struct tr_page_decoder {
    struct tr_page_map pages;
    struct tr_columns_in in;
    uint64_t nblocks_left; /* before the next change; UINT64_MAX after the last */
};

/* Its map must be initialised, and is emptied. Borrows `payload` until the finish. */
void tr_page_start_decoding(struct tr_page_decoder *decoder, const struct tr_bytes *payload);
/* Brings the map up to date, and returns how many of the steps it holds for: 0 if malformed. */
size_t tr_page_decode(struct tr_page_decoder *decoder, const tr_step *steps, size_t nsteps);
/* Follows that, with the steps that were used: as many or fewer. */
void tr_page_decoder_pass(struct tr_page_decoder *decoder, const tr_step *steps, size_t nsteps);
/* False when changes are left over. */
bool tr_page_finish_decoding(const struct tr_page_decoder *decoder);

#endif
