/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "decoder.h"

#include <string.h>

#include "chunks.h"
#include "libtrace/codec/access_coder.h"
#include "libtrace/codec/cutter.h"
#include "libtrace/codec/path_coder.h"
#include "libtrace/codec/sequence_coder.h"
#include "libtrace/format/counter.h"
#include "libtrace/format/operands.h"
#include "libtrace/format1/step_decoder.h"

#define BATCH_STEPS 8192
#define BATCH_ACCESSES (TR_BLOCK_MAX_ACCESSES + 8192)

struct tr_decoder {
    struct tr_chunks *chunks;
    const struct tr_tables *tables;
    uint32_t next_chunk, end_chunk;
    uint32_t nprepared; /* the chunks up to the last that was decoded */
    size_t ndropped;    /* of the next chunk's items */
    bool has_skipped;
    bool failed;
    struct tr_error error;
    struct tr_paths paths;
    struct tr_sequence_decoder *sequence;
    struct tr_cutter cutter; /* for format 1 */
    struct tr_counter *counter;
    struct tr_access_coder *access_coder; /* NULL unless accesses are wanted */

    /* The current chunk. */
    struct tr_chunk_parts parts;
    struct tr_sums counted;
    GArray *items;
    uint32_t next_item, naccesses;
    struct tr_columns_in operand_columns;

    /* Expanded steps go out in several batches when they have many accesses. */
    size_t nsteps, nsteps_out;
    tr_step steps[BATCH_STEPS + TR_PATH_MAX_STEPS];
    struct tr_mark_operand operands[BATCH_STEPS];
    uint32_t first_access[BATCH_STEPS + 1];
    struct tr_access accesses[BATCH_ACCESSES];
};

struct tr_decoder *tr_decoder_new(struct tr_trace *trace)
{
    struct tr_decoder *decoder = g_new0(struct tr_decoder, 1);
    decoder->chunks = tr_trace_chunks(trace);
    decoder->tables = tr_trace_tables(trace);
    decoder->end_chunk = decoder->chunks->list->len;
    tr_paths_init(&decoder->paths, decoder->tables);
    decoder->sequence = tr_sequence_decoder_new(&decoder->paths);
    decoder->counter = tr_counter_new(&decoder->paths);
    tr_chunk_parts_init(&decoder->parts);
    tr_sums_init(&decoder->counted);
    decoder->items = g_array_new(FALSE, FALSE, sizeof(tr_item));
    return decoder;
}

void tr_decoder_free(struct tr_decoder *decoder)
{
    if (!decoder)
        return;
    g_array_unref(decoder->items);
    tr_sums_clear(&decoder->counted);
    tr_chunk_parts_clear(&decoder->parts);
    tr_access_coder_free(decoder->access_coder);
    tr_counter_free(decoder->counter);
    tr_cutter_clear(&decoder->cutter);
    tr_sequence_decoder_free(decoder->sequence);
    tr_paths_clear(&decoder->paths);
    g_free(decoder);
}

bool tr_decoder_want_accesses(struct tr_decoder *decoder)
{
    if (!decoder->access_coder && g_strcmp0(tr_tables_metadata(decoder->tables, "mem"), "1") == 0)
        decoder->access_coder = tr_access_coder_new(decoder->tables);
    return decoder->access_coder;
}

uint32_t tr_decoder_chunks_before(const struct tr_decoder *decoder, uint32_t process, uint64_t at)
{
    const struct tr_chunks *chunks = decoder->chunks;
    g_autofree uint64_t *retired = g_new0(uint64_t, decoder->tables->processes->len);
    uint32_t nchunks = 0;
    for (; (at || process != TR_NONE) && nchunks < chunks->list->len; nchunks++) {
        const struct tr_thread_count *count = tr_chunks_counts(chunks, nchunks);
        for (; count < tr_chunks_counts(chunks, nchunks + 1); count++) {
            retired[count->process] += count->ninstructions;
            /* A process's first steps need not count anything, so they may lie a chunk earlier. */
            if ((process == TR_NONE || process == count->process) && retired[count->process] >= at)
                return nchunks - (nchunks && !at);
        }
    }
    return nchunks;
}

void tr_decoder_seek(struct tr_decoder *decoder, uint32_t nchunks, uint64_t *retired)
{
    const struct tr_thread_count *count = tr_chunks_counts(decoder->chunks, 0);
    for (; count < tr_chunks_counts(decoder->chunks, nchunks); count++)
        retired[count->process] += count->ninstructions;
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
    const GString *payload = tr_chunk_at(decoder->chunks, chunk)->outline;
    const struct tr_thread_count *count = tr_chunks_counts(decoder->chunks, chunk);
    uint64_t ninsns = 0;
    for (; count < tr_chunks_counts(decoder->chunks, chunk + 1); count++)
        ninsns += count->ninstructions;
    return payload && tr_outline_decode(outline, payload, &decoder->paths, ninsns);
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
    return !cause || tr_error_set(&decoder->error, decoder->chunks->records->offset, "%s", cause);
}

static bool read_parts(struct tr_decoder *decoder, uint32_t chunk, unsigned roles)
{
    return tr_chunks_read(decoder->chunks, chunk, roles, &decoder->parts, &decoder->error);
}

static bool add_paths(struct tr_decoder *decoder)
{
    const GString *payload = decoder->parts.paths;
    return !payload->len || check(decoder, tr_paths_decode(&decoder->paths, payload));
}

/* Leaves the dictionary as the chunk finds it. */
static bool prepare_dictionary(struct tr_decoder *decoder, uint32_t chunk)
{
    uint32_t start = tr_chunk_at(decoder->chunks, chunk)->dictionary_start;
    if (start >= decoder->nprepared) {
        tr_paths_empty(&decoder->paths);
        tr_sequence_decoder_reset(decoder->sequence);
    }
    start = MAX(start, decoder->nprepared);
    for (; start < chunk; start++)
        if (!read_parts(decoder, start, TR_ROLE(TR_MEMBER_PATHS)) || !add_paths(decoder))
            return false;
    return true;
}

static bool read_items(struct tr_decoder *decoder, uint32_t chunk, unsigned roles)
{
    if (!prepare_dictionary(decoder, chunk) || !read_parts(decoder, chunk, roles))
        return false;
    uint32_t first_new = decoder->paths.rows->len;
    return add_paths(decoder) &&
           check(decoder, tr_sequence_decode(decoder->sequence, first_new, decoder->parts.sequence,
                                             decoder->items));
}

static bool empties_dictionary(const struct tr_decoder *decoder, uint32_t chunk)
{
    if (decoder->chunks->records->version == 1)
        return decoder->paths.rows->len >= TR_MAX_PATHS;
    return chunk < decoder->chunks->list->len &&
           tr_chunk_at(decoder->chunks, chunk)->dictionary_start == chunk;
}

/* Format 1 has no paths, so its steps are cut into some here. */
static bool read_items_of_format_1(struct tr_decoder *decoder, uint32_t chunk, unsigned roles)
{
    struct tr_cutter *cutter = &decoder->cutter;
    if (!read_parts(decoder, chunk, roles))
        return false;
    if (!cutter->paths) {
        tr_cutter_init(cutter, &decoder->paths, TR_MAX_CHUNK_STEPS + 1, TR_MAX_TOTAL);
        cutter->max_npaths = UINT32_MAX;
    }
    tr_cutter_start_chunk(cutter, empties_dictionary(decoder, chunk));
    g_autofree struct tr_step_decoder *steps = tr_step_decoder_new(decoder->parts.sequence);
    for (size_t left = decoder->parts.sums.nsteps, n; left && !cutter->error; left -= n) {
        if (!check(decoder,
                   tr_step_decoder_read(steps, decoder->steps, n = MIN(left, BATCH_STEPS))))
            return false;
        tr_cutter_add(cutter, decoder->steps, n);
    }
    tr_cutter_finish_chunk(cutter);
    g_array_append_vals(g_array_set_size(decoder->items, 0), cutter->items, cutter->nitems);
    return check(decoder, cutter->error) &&
           check(decoder,
                 tr_step_decoder_is_done(steps) ? NULL : "data follows a chunk's last step");
}

static bool have_same_rows(GArray *a, const GArray *b)
{
    return a->len == b->len &&
           (!a->len || memcmp(a->data, b->data, (size_t)a->len * g_array_get_element_size(a)) == 0);
}

static bool have_same_threads(const GArray *a, const GArray *b)
{
    const struct tr_thread_sum *one = (const void *)a->data, *other = (const void *)b->data;
    bool same = a->len == b->len;
    for (guint i = 0; same && i < a->len; i++)
        same = one[i].thread == other[i].thread &&
               memcmp(&one[i].totals, &other[i].totals, sizeof one->totals) == 0;
    return same;
}

static const char *compare_with_sums(struct tr_decoder *decoder)
{
    const struct tr_sums *ours = &decoder->counted, *theirs = &decoder->parts.sums;
    const char *cause = tr_counter_sum(decoder->counter, (const void *)decoder->items->data,
                                       decoder->items->len, &decoder->counted);
    /* Fall-through edges may lead from any chunk that was skipped. */
    bool agree = ours->nsteps == theirs->nsteps && ours->first_thread == theirs->first_thread &&
                 have_same_threads(ours->threads, theirs->threads) &&
                 have_same_rows(ours->blocks, theirs->blocks) &&
                 have_same_rows(ours->marks, theirs->marks) &&
                 (decoder->has_skipped || have_same_rows(ours->edges, theirs->edges));
    return cause || agree ? cause : "a chunk's steps disagree with its sums";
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
    const tr_item *items = &g_array_index(decoder->items, tr_item, decoder->next_item);
    size_t nitems = MIN(max_nitems, decoder->items->len - decoder->next_item), nsteps = 0;
    nitems = MIN(nitems, BATCH_STEPS / TR_PATH_MAX_STEPS);
    for (size_t i = 0; i < nitems; i++) {
        if (!tr_item_is_path(items[i])) {
            decoder->steps[nsteps++] = items[i];
            continue;
        }
        const struct tr_path *path = tr_path_at(&decoder->paths, tr_step_operand(items[i]));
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
    for (size_t end = MIN(decoder->ndropped, decoder->items->len);
         good && decoder->next_item < end;)
        good = expand(decoder, end - decoder->next_item);
    decoder->nsteps_out = decoder->nsteps;
    decoder->ndropped = 0;
    return good;
}

static bool start_chunk(struct tr_decoder *decoder)
{
    const struct tr_chunk_parts *parts = &decoder->parts;
    uint32_t chunk = decoder->next_chunk++;
    bool resumes = chunk != decoder->nprepared;
    decoder->has_skipped |= resumes;
    unsigned roles =
        TR_ROLE(TR_MEMBER_SUMS) | TR_ROLE(TR_MEMBER_PATHS) | TR_ROLE(TR_MEMBER_SEQUENCE);
    if (decoder->access_coder || decoder->tables->marks->len)
        roles |= TR_ROLE(TR_MEMBER_SIDE);
    if (!(decoder->chunks->records->version > 1 ? read_items
                                                : read_items_of_format_1)(decoder, chunk, roles))
        return false;
    decoder->nprepared = chunk + 1;
    if (resumes)
        tr_counter_resume(decoder->counter, &parts->sums);
    if (!check(decoder, compare_with_sums(decoder)))
        return false;
    if (resumes && !decoder->ndropped)
        g_array_prepend_vals(decoder->items,
                             &(tr_item){ tr_step_make(TR_STEP_THREAD, parts->sums.first_thread) },
                             1);
    decoder->next_item = decoder->naccesses = 0;
    decoder->operand_columns = (struct tr_columns_in){ 0 };
    if (parts->operands->len && decoder->tables->marks->len)
        tr_columns_split(&decoder->operand_columns, parts->operands, TR_OPERAND_COLUMNS);
    if (decoder->access_coder)
        tr_access_start_decoding(decoder->access_coder, parts->accesses);
    return drop_items(decoder);
}

/* Goes on to the next chunk if nothing is left of this one. */
static enum tr_decode_result advance(struct tr_decoder *decoder, struct tr_error *err)
{
    if (!decoder->failed && decoder->nsteps_out == decoder->nsteps &&
        decoder->next_item == decoder->items->len) {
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
        *items = (struct tr_items){ &g_array_index(decoder->items, tr_item, decoder->next_item),
                                    decoder->items->len - decoder->next_item, &decoder->paths,
                                    empties_dictionary(decoder, decoder->next_chunk) };
    return result;
}

void tr_decoder_pass(struct tr_decoder *decoder, size_t nitems)
{
    decoder->next_item += nitems;
}

/* Shortens the batch to the steps whose accesses fit. */
static bool read_accesses(struct tr_decoder *decoder, struct tr_steps *batch)
{
    batch->accesses = decoder->accesses;
    batch->first_access = decoder->first_access;
    batch->nsteps = tr_access_decode(decoder->access_coder, batch->steps, batch->nsteps,
                                     decoder->accesses, BATCH_ACCESSES, decoder->first_access);
    decoder->naccesses += decoder->first_access[batch->nsteps];
    bool is_last = decoder->next_item == decoder->items->len &&
                   decoder->nsteps_out + batch->nsteps == decoder->nsteps;
    if (!batch->nsteps || (is_last && !tr_access_finish_decoding(decoder->access_coder)))
        return check(decoder, "a chunk's data accesses are malformed");
    return decoder->naccesses < TR_MAX_CHUNK_ACCESSES + TR_BLOCK_MAX_ACCESSES ||
           check(decoder, "more data accesses in a chunk than the format's limit");
}

static bool read_batch(struct tr_decoder *decoder, size_t max_nitems, struct tr_steps *batch)
{
    if (decoder->nsteps_out == decoder->nsteps && !expand(decoder, max_nitems))
        return false;
    struct tr_steps next = { .steps = decoder->steps + decoder->nsteps_out,
                             .nsteps = decoder->nsteps - decoder->nsteps_out,
                             .operands = decoder->operands + decoder->nsteps_out };
    if (decoder->access_coder && !read_accesses(decoder, &next))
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
