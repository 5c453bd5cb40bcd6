/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decodes a chunk's steps as format 1 stores them. Nothing writes that format any more. */
#ifndef LIBTRACE_FORMAT1_STEP_DECODER_H
#define LIBTRACE_FORMAT1_STEP_DECODER_H

#include "libtrace/format/array.h"
#include "libtrace/include/model.h"

struct tr_step_decoder;

/* Borrows `bytes`. Free it with tr_free(). */
struct tr_step_decoder *tr_step_decoder_new(const struct tr_bytes *bytes);
/* NULL, or the cause of failure. Any bytes give some steps: the caller checks them. */
const char *tr_step_decoder_read(struct tr_step_decoder *decoder, tr_step *steps, size_t nsteps);
/* False when bytes are left over. */
bool tr_step_decoder_is_done(const struct tr_step_decoder *decoder);

#endif
