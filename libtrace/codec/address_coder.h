/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Codes the addresses of a chunk's data accesses, predicting each from the past of its site. */
#ifndef LIBTRACE_CODEC_ADDRESS_CODER_H
#define LIBTRACE_CODEC_ADDRESS_CODER_H

#include "libtrace/format/columns.h"
#include "libtrace/include/accesses.h"

#define TR_SITE_COUNT (1U << 15)
#define TR_FIRST_ADDRESS_COLUMN 2
#define TR_ACCESS_COLUMNS (TR_FIRST_ADDRESS_COLUMN + 3)

struct tr_address_coder;

struct tr_address_coder *tr_address_coder_new(void);
void tr_address_coder_free(struct tr_address_coder *coder);
/* Forgets all that was learned. */
void tr_address_start(struct tr_address_coder *coder);

/* sites[i], which is below TR_SITE_COUNT, made the access at vaddrs[i]. */
void tr_address_encode(struct tr_address_coder *coder, const uint16_t *sites,
                       const uint64_t *vaddrs, size_t naccesses);
/* Appends its columns to those that `payload` has. */
void tr_address_finish_encoding(struct tr_address_coder *coder, struct tr_bytes *payload);

/* Sets each access's `vaddr`. */
void tr_address_decode(struct tr_address_coder *coder, struct tr_columns_in *in,
                       const uint16_t *sites, struct tr_access *accesses, size_t naccesses);
/* False when the bits that pad a column are not 0. */
bool tr_address_finish_decoding(const struct tr_address_coder *coder);

#endif
