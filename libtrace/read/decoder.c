/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "libtrace/packed/decoder.h"

#include <string.h>

#include "libtrace/codec/access_coder.h"
#include "libtrace/codec/page_coder.h"
#include "libtrace/format/operands.h"
#include "libtrace/format/outline.h"
#include "trace.h"

#define BATCH_STEPS 8192
#define BATCH_ACCESSES (TR_BLOCK_MAX_ACCESSES + 8192)

struct tr_decoder {
    struct tr_unpacker **spare;
    const struct tr_chunks *chunks;
    const struct tr_tables *tables;
    uint32_t next_chunk, end_chunk;
    uint32_t nprepared; /* the chunks up to the last that was decoded */
    size_t ndropped;    /* of the next chunk's items */
    bool numbers_kernel, failed;
    struct tr_error error;
    struct tr_unpacker *unpacker;
    const struct tr_paths *paths;
    struct tr_access_coder *access_coder; /* NULL unless accesses are wanted */
    bool has_pages;                       /* likewise, and the trace has physical addresses */
    struct tr_page_decoder pages;

    /* The current chunk. */
    const struct tr_unpacked *chunk;
    const tr_item *next_item, *end_item;
    uint32_t naccesses;
    struct tr_columns_in operand_columns;

    /* Expanded steps go out in several batches when they have many accesses. */
    size_t nsteps, nsteps_out;
    tr_step steps[BATCH_STEPS + TR_PATH_MAX_STEPS];
    struct tr_mark_operand operands[BATCH_STEPS];
    uint32_t first_access[BATCH_STEPS + 1];
    struct tr_access accesses[BATCH_ACCESSES];
};

static unsigned side_roles(const struct tr_tables *tables, bool wants_accesses)
{
    return wants_accesses || tables->marks->len ? TR_ROLE(TR_MEMBER_SIDE) : 0;
}

void tr_decoder_expect(struct tr_trace *trace, uint32_t process, uint64_t at)
{
    const struct tr_chunks *chunks = &trace->chunks;
    struct tr_unpacker **spare = &trace->spare_unpacker;
    uint32_t chunk = tr_chunks_before(chunks, process, at, false);
    if (!*spare && chunk < chunks->list->len)
        tr_unpacker_expect(*spare = tr_unpacker_new(chunks), chunk,
                           side_roles(chunks->tables, false));
}

struct tr_decoder *tr_decoder_new(struct tr_trace *trace)
{
    return tr_decoder_new_apart(trace, &trace->spare_unpacker);
}

struct tr_decoder *tr_decoder_new_apart(const struct tr_trace *trace, struct tr_unpacker **spare)
{
    struct tr_decoder *decoder = TR_NEW_ZEROED(struct tr_decoder, 1);
    decoder->spare = spare;
    decoder->chunks = &trace->chunks;
    decoder->tables = tr_trace_tables(trace);
    decoder->end_chunk = decoder->chunks->list->len;
    decoder->unpacker = *spare ? TR_STEAL(spare) : tr_unpacker_new(decoder->chunks);
    decoder->paths = tr_unpacker_paths(decoder->unpacker);
    tr_page_map_init(&decoder->pages.pages);
    return decoder;
}

void tr_decoder_free(struct tr_decoder *decoder)
{
    if (!decoder)
        return;
    tr_unpacker_free(*decoder->spare);
    *decoder->spare = decoder->unpacker;
    tr_access_coder_free(decoder->access_coder);
    tr_page_map_clear(&decoder->pages.pages);
    tr_free(decoder);
}

bool tr_decoder_want_accesses(struct tr_decoder *decoder)
{
    if (!decoder->access_coder && tr_tables_say(decoder->tables, "mem"))
        decoder->access_coder = tr_access_coder_new(decoder->tables);
    decoder->has_pages = decoder->access_coder && tr_tables_say(decoder->tables, "physical");
    return decoder->access_coder;
}

void tr_decoder_number_kernel(struct tr_decoder *decoder)
{
    decoder->numbers_kernel = true;
}

uint32_t tr_decoder_chunks_before(const struct tr_decoder *decoder, uint32_t process, uint64_t at)
{
    return tr_chunks_before(decoder->chunks, process, at, decoder->numbers_kernel);
}

void tr_decoder_seek(struct tr_decoder *decoder, uint32_t nchunks, uint64_t *retired)
{
    const struct tr_thread_count *count = tr_chunks_counts(decoder->chunks, 0);
    for (; count < tr_chunks_counts(decoder->chunks, nchunks); count++)
        retired[count->process] += tr_thread_count_numbered(count, decoder->numbers_kernel);
    decoder->next_chunk = nchunks;
}

void tr_decoder_narrow(struct tr_decoder *decoder, uint32_t first, size_t nitems, uint32_t end)
{
    decoder->next_chunk = first;
    decoder->ndropped = nitems;
    decoder->end_chunk = end;
}

bool tr_decoder_outline(const struct tr_decoder *decoder, uint32_t chunk,
                        struct tr_outline *outline)
{
    const struct tr_bytes *payload = tr_chunk_at(decoder->chunks, chunk)->outline;
    const struct tr_thread_count *count = tr_chunks_counts(decoder->chunks, chunk);
    uint64_t ninsns = 0;
    for (; count < tr_chunks_counts(decoder->chunks, chunk + 1); count++)
        ninsns += count->ninstructions;
    return payload && tr_outline_decode(outline, payload, decoder->paths, ninsns);
}

bool tr_decoder_has_marks(const struct tr_decoder *decoder, uint32_t chunk)
{
    return tr_chunk_at(decoder->chunks, chunk)->has_marks;
}

uint32_t tr_decoder_chunks_through(const struct tr_decoder *decoder, uint32_t process)
{
    return process == TR_NONE ? decoder->chunks->list->len
                              : tr_chunks_span(decoder->chunks, process).end;
}

/* Returns true if there is no cause. */
static bool check(struct tr_decoder *decoder, const char *cause)
{
    return tr_chunk_parts_check(&decoder->chunk->parts, cause, &decoder->error);
}

static void read_operands(struct tr_decoder *decoder, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (tr_step_kind(decoder->steps[i]) != TR_STEP_MARK)
            continue;
        enum tr_mark_type type =
            tr_mark_at(decoder->tables, tr_step_operand(decoder->steps[i]))->type;
        decoder->operands[i] = tr_mark_has_operand(type)
                                   ? tr_operand_get(&decoder->operand_columns, type)
                                   : (struct tr_mark_operand){ 0 };
    }
}

static bool expand(struct tr_decoder *decoder, size_t max_nitems)
{
    const tr_item *items = decoder->next_item;
    size_t nitems = MIN(max_nitems, (size_t)(decoder->end_item - items)), nsteps = 0;
    nitems = MIN(nitems, BATCH_STEPS / TR_PATH_MAX_STEPS);
    for (size_t i = 0; i < nitems; i++) {
        if (!tr_item_is_path(items[i])) {
            decoder->steps[nsteps++] = items[i];
            continue;
        }
        const struct tr_path *path = tr_path_at(decoder->paths, tr_step_operand(items[i]));
        memcpy(decoder->steps + nsteps, path->steps, sizeof path->steps);
        if (path->has_mark)
            read_operands(decoder, nsteps, nsteps + path->nsteps);
        nsteps += path->nsteps;
    }
    decoder->next_item += nitems;
    decoder->nsteps = nsteps;
    decoder->nsteps_out = 0;
    return check(decoder,
                 decoder->operand_columns.malformed ? "a mark's operand is malformed" : NULL);
}

/* They are expanded all the same, to pass their marks' operands. */
static bool drop_items(struct tr_decoder *decoder)
{
    bool good = true;
    size_t nleft = decoder->end_item - decoder->next_item;
    const tr_item *end = decoder->next_item + MIN(decoder->ndropped, nleft);
    while (good && decoder->next_item < end)
        good = expand(decoder, end - decoder->next_item);
    decoder->nsteps_out = decoder->nsteps;
    decoder->ndropped = 0;
    return good;
}

static bool start_chunk(struct tr_decoder *decoder)
{
    uint32_t number = decoder->next_chunk++;
    decoder->chunk = tr_unpacker_get(decoder->unpacker, number,
                                     side_roles(decoder->tables, decoder->access_coder),
                                     decoder->next_chunk < decoder->end_chunk, &decoder->error);
    if (!decoder->chunk)
        return false;
    const struct tr_chunk_parts *parts = &decoder->chunk->parts;
    const tr_item *items = (const void *)decoder->chunk->items->data;
    bool names_thread = number && number != decoder->nprepared && !decoder->ndropped;
    decoder->nprepared = number + 1;
    decoder->next_item = items + !names_thread;
    decoder->end_item = items + decoder->chunk->items->len;
    decoder->naccesses = 0;
    decoder->operand_columns = (struct tr_columns_in){ 0 };
    if (parts->operands->len && decoder->tables->marks->len)
        tr_columns_split(&decoder->operand_columns, parts->operands, TR_OPERAND_COLUMNS);
    if (decoder->access_coder)
        tr_access_start_decoding(decoder->access_coder, parts->accesses);
    if (decoder->has_pages)
        tr_page_start_decoding(&decoder->pages, parts->pages);
    return drop_items(decoder);
}

/* Goes on to the next chunk if nothing is left of this one. */
static enum tr_decode_result advance(struct tr_decoder *decoder, struct tr_error *err)
{
    if (!decoder->failed && decoder->nsteps_out == decoder->nsteps &&
        decoder->next_item == decoder->end_item) {
        if (!tr_columns_done(&decoder->operand_columns))
            decoder->failed = !check(decoder, "data follows a chunk's last step");
        else if (decoder->next_chunk >= decoder->end_chunk)
            return TR_DECODE_END;
        else
            decoder->failed = !start_chunk(decoder);
    }
    if (!decoder->failed)
        return TR_DECODE_STEPS;
    *err = decoder->error;
    return TR_DECODE_FAILED;
}

enum tr_decode_result tr_decoder_peek(struct tr_decoder *decoder, struct tr_items *items,
                                      struct tr_error *err)
{
    enum tr_decode_result result = advance(decoder, err);
    if (result == TR_DECODE_STEPS)
        *items = (struct tr_items){ decoder->next_item, decoder->end_item - decoder->next_item,
                                    decoder->paths, decoder->chunk->ends_dictionary };
    return result;
}

void tr_decoder_pass(struct tr_decoder *decoder, size_t nitems)
{
    decoder->next_item += nitems;
}

static bool ends_chunk(const struct tr_decoder *decoder, const struct tr_steps *batch)
{
    return decoder->next_item == decoder->end_item &&
           decoder->nsteps_out + batch->nsteps == decoder->nsteps;
}

/* Shortens the batch to the steps whose accesses fit. */
static bool read_accesses(struct tr_decoder *decoder, struct tr_steps *batch)
{
    batch->accesses = decoder->accesses;
    batch->first_access = decoder->first_access;
    batch->nsteps = tr_access_decode(decoder->access_coder, batch->steps, batch->nsteps,
                                     decoder->accesses, BATCH_ACCESSES, decoder->first_access);
    decoder->naccesses += decoder->first_access[batch->nsteps];
    if (!batch->nsteps ||
        (ends_chunk(decoder, batch) && !tr_access_finish_decoding(decoder->access_coder)))
        return check(decoder, "a chunk's data accesses are malformed");
    return decoder->naccesses < TR_MAX_CHUNK_ACCESSES + TR_BLOCK_MAX_ACCESSES ||
           check(decoder, "more data accesses in a chunk than the format's limit");
}

/* The same, and to those for which one page map holds. */
static bool read_pages_and_accesses(struct tr_decoder *decoder, struct tr_steps *batch)
{
    static const char malformed[] = "a chunk's physical addresses are malformed";
    batch->pages = &decoder->pages.pages;
    batch->nsteps = tr_page_decode(&decoder->pages, batch->steps, batch->nsteps);
    if (!check(decoder, batch->nsteps ? NULL : malformed) || !read_accesses(decoder, batch))
        return false;
    tr_page_decoder_pass(&decoder->pages, batch->steps, batch->nsteps);
    return !ends_chunk(decoder, batch) || tr_page_finish_decoding(&decoder->pages) ||
           check(decoder, malformed);
}

static bool read_batch(struct tr_decoder *decoder, size_t max_nitems, struct tr_steps *batch)
{
    if (decoder->nsteps_out == decoder->nsteps && !expand(decoder, max_nitems))
        return false;
    struct tr_steps next = { .steps = decoder->steps + decoder->nsteps_out,
                             .nsteps = decoder->nsteps - decoder->nsteps_out,
                             .operands = decoder->operands + decoder->nsteps_out };
    if (decoder->access_coder &&
        !(decoder->has_pages ? read_pages_and_accesses : read_accesses)(decoder, &next))
        return false;
    decoder->nsteps_out += next.nsteps;
    *batch = next;
    return true;
}

enum tr_decode_result tr_decoder_expand(struct tr_decoder *decoder, size_t max_nitems,
                                        struct tr_steps *batch, struct tr_error *err)
{
    *batch = (struct tr_steps){ .steps = decoder->steps };
    enum tr_decode_result result = advance(decoder, err);
    if (result != TR_DECODE_STEPS || read_batch(decoder, max_nitems, batch))
        return result;
    decoder->failed = true;
    return advance(decoder, err);
}
