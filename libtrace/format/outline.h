/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The record that holds an outline. */
#ifndef LIBTRACE_FORMAT_OUTLINE_H
#define LIBTRACE_FORMAT_OUTLINE_H

#include "libtrace/packed/outline.h"
#include "paths.h"

struct tr_bytes *tr_outline_encode(const struct tr_outline *outline);
/* Checks each step as a path's is checked, and that the parts add up to `ninsns`. */
bool tr_outline_decode(struct tr_outline *outline, const struct tr_bytes *payload,
                       const struct tr_paths *paths, uint64_t ninsns);

#endif
