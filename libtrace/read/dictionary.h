/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decodes any chunk's items, with the paths of the chunks before it. */
#ifndef LIBTRACE_READ_DICTIONARY_H
#define LIBTRACE_READ_DICTIONARY_H

#include "chunks.h"
#include "libtrace/codec/cutter.h"
#include "libtrace/codec/sequence_coder.h"

struct tr_dictionary {
    struct tr_chunk_reader *reader;
    const struct tr_chunks *chunks;
    struct tr_paths paths; /* in format 2, its rows never move */
    struct tr_sequence_decoder *sequence;
    uint32_t first_chunk;
    struct tr_array *ends;   /* uint32_t: how many paths there are after each chunk from that on */
    struct tr_cutter cutter; /* for format 1 */
};

/* Borrows `reader`. */
void tr_dictionary_init(struct tr_dictionary *dictionary, struct tr_chunk_reader *reader);
void tr_dictionary_clear(struct tr_dictionary *dictionary);

/* Adds the paths that come before the chunk's own. `scratch` is overwritten. */
bool tr_dictionary_reach(struct tr_dictionary *dictionary, uint32_t chunk,
                         struct tr_chunk_parts *scratch, struct tr_error *err);
/*
 * Then appends the items of a chunk with these parts, which include its sums, paths and sequence.
 * On failure either fills `err` and returns false, and the dictionary is of no more use.
 */
bool tr_dictionary_decode(struct tr_dictionary *dictionary, uint32_t chunk,
                          const struct tr_chunk_parts *parts, struct tr_array *items,
                          struct tr_error *err);
/* Whether the numbers of paths start again at `chunk`, after the one that was decoded last. */
bool tr_dictionary_ends_before(const struct tr_dictionary *dictionary, uint32_t chunk);

#endif
