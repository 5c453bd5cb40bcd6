/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decodes whole chunks and checks them against their sums, one ahead on a thread of its own. */
#ifndef LIBTRACE_READ_UNPACKER_H
#define LIBTRACE_READ_UNPACKER_H

#include "chunks.h"
#include "libtrace/format/paths.h"

struct tr_unpacker;

struct tr_unpacked {
    struct tr_chunk_parts parts;
    /* First a TR_STEP_THREAD that is not the chunk's own, but names the thread that is current. */
    struct tr_array *items;
    bool ends_dictionary; /* the next chunk starts the numbers of paths again */
};

/* Borrows `chunks`. */
struct tr_unpacker *tr_unpacker_new(const struct tr_chunks *chunks);
void tr_unpacker_free(struct tr_unpacker *unpacker);

/*
 * The chunk lasts until the next call, and has at least the side records in `roles`. On failure
 * fills `err` and returns NULL.
 */
const struct tr_unpacked *tr_unpacker_get(struct tr_unpacker *unpacker, uint32_t chunk,
                                          unsigned roles, bool wants_next, struct tr_error *err);
/* Starts on a chunk, so that it may be ready when it is wanted. Only before the first is. */
void tr_unpacker_expect(struct tr_unpacker *unpacker, uint32_t chunk, unsigned roles);
/* To be read only. It has at least the paths of the chunk that was got last. */
const struct tr_paths *tr_unpacker_paths(const struct tr_unpacker *unpacker);

#endif
