/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Reads an open trace in the form in which it is packed: steps of one word, paths and chunks. A
 * cursor is built on this, and gives all the same facts. trfilter's walk alone uses it directly,
 * for speed, and one thread at a time. It is not installed, and may change with the format.
 */
#ifndef LIBTRACE_PACKED_DECODER_H
#define LIBTRACE_PACKED_DECODER_H

#include "libtrace/include/accesses.h"
#include "libtrace/include/marks.h"
#include "outline.h"
#include "page_map.h"

struct tr_decoder;

struct tr_steps {
    const tr_step *steps;
    size_t nsteps;
    /* By step. Meaningful only at a TR_STEP_MARK whose type has an operand. */
    const struct tr_mark_operand *operands;
    /* Step i made accesses[first_access[i]] up to, but not including, accesses[first_access[i+1]].
     * Both are NULL unless tr_decoder_want_accesses() returned true. */
    const struct tr_access *accesses;
    const uint32_t *first_access;
    /* Has each page that these steps fetch or access. NULL without physical addresses, or those. */
    const struct tr_page_map *pages;
};

/* What is left of a chunk. */
struct tr_items {
    const tr_item *items;
    size_t nitems;
    const struct tr_paths *paths;
    bool end_dictionary; /* the next chunk starts the numbers of paths again */
};

enum tr_decode_result { TR_DECODE_FAILED = -1, TR_DECODE_END, TR_DECODE_STEPS };

#pragma GCC visibility push(default)

/* Borrows `trace`. */
struct tr_decoder *tr_decoder_new(struct tr_trace *trace);
/*
 * A hint, before the first decoder: it will want instruction number `at` of `process`, or of any
 * for TR_NONE. Another thread then reads the trace's blocks, marks and threads until it is freed.
 */
void tr_decoder_expect(struct tr_trace *trace, uint32_t process, uint64_t at);
/* Between chunks. Returns whether the trace holds data accesses. */
bool tr_decoder_want_accesses(struct tr_decoder *decoder);
/* Before a seek: instruction numbers count the kernel's lanes too. Their steps always come. */
void tr_decoder_number_kernel(struct tr_decoder *decoder);
/* How many chunks end before instruction number `at` of `process`, or of any for TR_NONE. */
uint32_t tr_decoder_chunks_before(const struct tr_decoder *decoder, uint32_t process, uint64_t at);
/*
 * Before the first batch: passes over `nchunks` chunks. Adds their instructions to
 * `retired`, which has an entry for each process. The steps still start with a TR_STEP_THREAD, but
 * nothing tells which frames, handlers and regions are open.
 */
void tr_decoder_seek(struct tr_decoder *decoder, uint32_t nchunks, uint64_t *retired);
/*
 * Between chunks: goes on at chunk `first`, after `nitems` of its items, and stops before chunk
 * `end`. Any paths that the caller has looked at may lose their numbers.
 */
void tr_decoder_narrow(struct tr_decoder *decoder, uint32_t first, size_t nitems, uint32_t end);
/* False if the chunk has no sound outline. Only a trace that was skimmed has any. */
bool tr_decoder_outline(const struct tr_decoder *decoder, uint32_t chunk,
                        struct tr_outline *outline);
bool tr_decoder_has_marks(const struct tr_decoder *decoder, uint32_t chunk);
/* How many chunks there are up to the last in which this process ran, or any for TR_NONE. */
uint32_t tr_decoder_chunks_through(const struct tr_decoder *decoder, uint32_t process);
/*
 * The steps of the next items, at most `max_nitems`. The batch lasts until the next call. Its
 * operands are in range, each block and mark belongs to its thread's process, and a chunk whose
 * steps disagree with its stored sums is a failure. Frames are not checked: a pop may find the
 * stack empty. Nor is the step that follows a mark.
 */
enum tr_decode_result tr_decoder_expand(struct tr_decoder *decoder, size_t max_nitems,
                                        struct tr_steps *batch, struct tr_error *err);
void tr_decoder_free(struct tr_decoder *decoder);

/* Unless accesses are wanted, the next items can be looked at, and those with no mark passed. */
enum tr_decode_result tr_decoder_peek(struct tr_decoder *decoder, struct tr_items *items,
                                      struct tr_error *err);
void tr_decoder_pass(struct tr_decoder *decoder, size_t nitems);

#pragma GCC visibility pop

static inline enum tr_decode_result tr_decoder_next(struct tr_decoder *decoder,
                                                    struct tr_steps *batch, struct tr_error *err)
{
    return tr_decoder_expand(decoder, SIZE_MAX, batch, err);
}

#endif
