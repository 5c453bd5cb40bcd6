/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "decoder.h"

#include "libtrace/codec/access_coder.h"
#include "libtrace/codec/path.h"
#include "libtrace/format/counter.h"
#include "libtrace/format/format.h"
#include "libtrace/format/operands.h"
#include "records.h"

#define BATCH_STEPS 8192
#define BATCH_ACCESSES (TR_BLOCK_MAX_ACCESSES + 8192)

struct tr_decoder {
    struct tr_records *records;
    const struct tr_tables *tables;
    const struct tr_chunks *index;
    uint32_t nread, nskipped; /* chunks that `records` has passed, and that a seek skips */
    bool failed;
    struct tr_error error;
    struct tr_counter *counter;
    struct tr_path *path;
    struct tr_access_coder *access_coder; /* NULL unless accesses are wanted */

    /* The current chunk. */
    struct tr_sums stored;
    GString *operand_bytes, *access_bytes;
    struct tr_columns_in operand_columns;
    uint32_t nsteps_left, naccesses;

    /* Decoded steps go out in several batches when they have many accesses. */
    size_t nsteps, nsteps_out;
    tr_step steps[BATCH_STEPS];
    struct tr_mark_operand operands[BATCH_STEPS];
    uint32_t first_access[BATCH_STEPS + 1];
    struct tr_access accesses[BATCH_ACCESSES];
};

struct tr_decoder *tr_decoder_new(struct tr_trace *trace)
{
    struct tr_decoder *decoder = g_new0(struct tr_decoder, 1);
    decoder->records = tr_trace_records(trace);
    decoder->tables = tr_trace_tables(trace);
    decoder->index = tr_trace_chunks(trace);
    decoder->counter = tr_counter_new(decoder->tables);
    decoder->path = tr_path_new();
    tr_sums_init(&decoder->stored);
    decoder->operand_bytes = g_string_new(NULL);
    decoder->access_bytes = g_string_new(NULL);
    tr_input_rewind(decoder->records->input);
    return decoder;
}

void tr_decoder_free(struct tr_decoder *decoder)
{
    if (!decoder)
        return;
    g_string_free(decoder->access_bytes, TRUE);
    g_string_free(decoder->operand_bytes, TRUE);
    tr_sums_clear(&decoder->stored);
    tr_access_coder_free(decoder->access_coder);
    tr_path_free(decoder->path);
    tr_counter_free(decoder->counter);
    g_free(decoder);
}

bool tr_decoder_want_accesses(struct tr_decoder *decoder)
{
    if (!decoder->access_coder && g_strcmp0(tr_tables_metadata(decoder->tables, "mem"), "1") == 0)
        decoder->access_coder = tr_access_coder_new(decoder->tables);
    return decoder->access_coder;
}

static const struct tr_chunk *chunk_at(const struct tr_decoder *decoder, uint32_t number)
{
    return &g_array_index(decoder->index->chunks, struct tr_chunk, number);
}

uint32_t tr_decoder_chunks_before(const struct tr_decoder *decoder, uint32_t process, uint64_t at)
{
    const struct tr_thread_count *thread_counts = (const void *)decoder->index->thread_counts->data;
    g_autofree uint64_t *retired = g_new0(uint64_t, decoder->tables->processes->len);
    uint32_t nchunks = 0;
    for (uint32_t i = 0; at && nchunks < decoder->index->chunks->len; nchunks++) {
        for (; i < chunk_at(decoder, nchunks)->counts_end; i++) {
            retired[thread_counts[i].process] += thread_counts[i].ninstructions;
            if ((process == TR_NONE || process == thread_counts[i].process) &&
                retired[thread_counts[i].process] >= at)
                return nchunks;
        }
    }
    return nchunks;
}

void tr_decoder_seek(struct tr_decoder *decoder, uint32_t nchunks, uint64_t *retired)
{
    const struct tr_thread_count *thread_counts = (const void *)decoder->index->thread_counts->data;
    for (uint32_t i = 0; nchunks && i < chunk_at(decoder, nchunks - 1)->counts_end; i++)
        retired[thread_counts[i].process] += thread_counts[i].ninstructions;
    decoder->nread = decoder->nskipped = nchunks;
    while (decoder->nread && decoder->nread < decoder->index->chunks->len &&
           !chunk_at(decoder, decoder->nread - 1)->can_seek)
        decoder->nread--;
    if (decoder->nread)
        tr_records_seek(decoder->records, chunk_at(decoder, decoder->nread - 1)->end);
}

static bool fail(struct tr_decoder *decoder, const char *cause)
{
    return tr_error_set(&decoder->error, decoder->records->offset, "%s", cause);
}

static void take_payload(struct tr_decoder *decoder, GString **kept)
{
    GString *spare = *kept;
    *kept = decoder->records->payload;
    decoder->records->payload = spare;
}

/* Leaves the path as the payload of `records`. */
static bool read_chunk(struct tr_decoder *decoder)
{
    static const char changed[] = "the file changed while it was being read";
    struct tr_records *records = decoder->records;
    if (!decoder->nread && !tr_records_read_header(records, &decoder->error))
        return false;
    decoder->stored.nsteps = 0;
    g_string_truncate(decoder->operand_bytes, 0);
    g_string_truncate(decoder->access_bytes, 0);
    do {
        if (!tr_records_next(records, &decoder->error))
            return false;
        if (records->type == TR_RECORD_SUMS && tr_sums_decode(&decoder->stored, records->payload))
            return fail(decoder, changed);
        if (records->type == TR_RECORD_OPERANDS)
            take_payload(decoder, &decoder->operand_bytes);
        if (records->type == TR_RECORD_ACCESSES)
            take_payload(decoder, &decoder->access_bytes);
    } while (records->type != TR_RECORD_PATH);
    return (decoder->stored.nsteps &&
            records->check == chunk_at(decoder, decoder->nread++)->end.check) ||
           fail(decoder, changed);
}

static bool start_chunk(struct tr_decoder *decoder)
{
    do
        if (!read_chunk(decoder))
            return false;
    while (decoder->nread <= decoder->nskipped);
    decoder->nsteps_left = decoder->stored.nsteps;
    decoder->naccesses = 0;
    tr_path_start_decoding(decoder->path, decoder->records->payload);
    decoder->operand_columns = (struct tr_columns_in){ 0 };
    if (decoder->operand_bytes->len)
        tr_columns_split(&decoder->operand_columns, decoder->operand_bytes, TR_OPERAND_COLUMNS);
    if (decoder->access_coder)
        tr_access_start_decoding(decoder->access_coder, decoder->access_bytes);
    return true;
}

/* After a seek, the first step is one that the chunk does not hold. */
static bool resume(struct tr_decoder *decoder)
{
    if (decoder->stored.first_thread >= decoder->tables->threads->len)
        return fail(decoder, "a chunk starts in the wrong thread");
    tr_counter_resume(decoder->counter, &decoder->stored);
    decoder->steps[0] = tr_step_make(TR_STEP_THREAD, decoder->stored.first_thread);
    decoder->nsteps = 1;
    return true;
}

/* Sums have one encoding, so comparing bytes compares every field. */
static bool finish_chunk(struct tr_decoder *decoder)
{
    struct tr_sums counted = *tr_counter_close_chunk(decoder->counter);
    /* Fall-through edges may lead from any chunk that was skipped. */
    if (decoder->nskipped)
        counted.fallthroughs = decoder->stored.fallthroughs;
    g_autoptr(GString) ours = tr_sums_encode(&counted);
    g_autoptr(GString) theirs = tr_sums_encode(&decoder->stored);
    if (!g_string_equal(ours, theirs))
        return fail(decoder, "a chunk's steps disagree with its sums");
    return (tr_path_finish_decoding(decoder->path) && tr_columns_done(&decoder->operand_columns)) ||
           fail(decoder, "data follows a chunk's last step");
}

static bool read_operands(struct tr_decoder *decoder)
{
    for (size_t i = 0; i < decoder->nsteps; i++) {
        if (tr_step_kind(decoder->steps[i]) != TR_STEP_MARK)
            continue;
        enum tr_mark_type type =
            tr_mark_at(decoder->tables, tr_step_operand(decoder->steps[i]))->type;
        decoder->operands[i] = tr_mark_has_operand(type)
                                   ? tr_operand_get(&decoder->operand_columns, type)
                                   : (struct tr_mark_operand){ 0 };
    }
    return !decoder->operand_columns.malformed || fail(decoder, "a mark's operand is malformed");
}

static bool read_steps(struct tr_decoder *decoder)
{
    decoder->nsteps_out = 0;
    if (!decoder->nsteps_left) {
        if (!start_chunk(decoder))
            return false;
        if (decoder->nskipped && decoder->nread == decoder->nskipped + 1)
            return resume(decoder);
    }
    size_t nsteps = decoder->nsteps = MIN(decoder->nsteps_left, BATCH_STEPS);
    if (!tr_path_decode(decoder->path, decoder->steps, nsteps))
        return fail(decoder, "a chunk's steps are cut short");
    if (tr_counter_add(decoder->counter, decoder->steps, nsteps, UINT64_MAX) < nsteps)
        return fail(decoder, tr_counter_error(decoder->counter));
    if (decoder->tables->marks->len && !read_operands(decoder))
        return false;
    decoder->nsteps_left -= nsteps;
    return decoder->nsteps_left || finish_chunk(decoder);
}

/* Shortens the batch to the steps whose accesses fit. */
static bool read_accesses(struct tr_decoder *decoder, struct tr_steps *batch)
{
    batch->accesses = decoder->accesses;
    batch->first_access = decoder->first_access;
    batch->nsteps = tr_access_decode(decoder->access_coder, batch->steps, batch->nsteps,
                                     decoder->accesses, BATCH_ACCESSES, decoder->first_access);
    decoder->naccesses += decoder->first_access[batch->nsteps];
    bool is_last = !decoder->nsteps_left && decoder->nsteps_out + batch->nsteps == decoder->nsteps;
    if (!batch->nsteps || (is_last && !tr_access_finish_decoding(decoder->access_coder)))
        return fail(decoder, "a chunk's data accesses are malformed");
    return decoder->naccesses < TR_MAX_CHUNK_ACCESSES + TR_BLOCK_MAX_ACCESSES ||
           fail(decoder, "more data accesses in a chunk than the format's limit");
}

static bool read_batch(struct tr_decoder *decoder, struct tr_steps *batch)
{
    if (decoder->nsteps_out == decoder->nsteps && !read_steps(decoder))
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

enum tr_decode_result tr_decoder_next(struct tr_decoder *decoder, struct tr_steps *batch,
                                      struct tr_error *err)
{
    *batch = (struct tr_steps){ .steps = decoder->steps };
    if (!decoder->failed && decoder->nsteps_out == decoder->nsteps && !decoder->nsteps_left &&
        decoder->nread == decoder->index->chunks->len)
        return TR_DECODE_END;
    if (!decoder->failed && read_batch(decoder, batch))
        return TR_DECODE_STEPS;
    decoder->failed = true;
    *err = decoder->error;
    return TR_DECODE_FAILED;
}
