/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Codes a chunk's steps by predicting each from those before it. */
#ifndef LIBTRACE_CODEC_PATH_H
#define LIBTRACE_CODEC_PATH_H

#include <glib.h>

#include "libtrace/include/model.h"

struct tr_path;

struct tr_path *tr_path_new(void);
void tr_path_free(struct tr_path *path);

/* Each start forgets all that was learned, and borrows `bytes` until the finish. */
void tr_path_start_encoding(struct tr_path *path, GString *bytes);
void tr_path_encode(struct tr_path *path, const tr_step *steps, size_t nsteps);
void tr_path_finish_encoding(struct tr_path *path);

void tr_path_start_decoding(struct tr_path *path, GString *bytes);
/* False when the bytes ran out. Any bytes give some steps: the caller checks them. */
bool tr_path_decode(struct tr_path *path, tr_step *steps, size_t nsteps);
/* False when bytes are left over. */
bool tr_path_finish_decoding(const struct tr_path *path);

#endif
