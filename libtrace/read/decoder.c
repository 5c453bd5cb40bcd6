/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "decoder.h"

#include "libtrace/codec/access_coder.h"
#include "libtrace/codec/path.h"
#include "libtrace/format/counter.h"
#include "libtrace/format/format.h"
#include "libtrace/format/operands.h"
#include "records.h"

#define BATCH_STEPS 8192
#define BATCH_ACCESSES (TR_RUN_MAX_ACCESSES + 8192)

struct tr_walk {
    struct tr_source *source;
    const struct tr_tables *tables;
    const struct tr_chunks *index;
    uint32_t nread, nskipped; /* chunks that the source has passed, and that the caller has */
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

struct tr_walk *tr_walk_new(struct tr_trace *trace)
{
    struct tr_walk *walk = g_new0(struct tr_walk, 1);
    walk->source = tr_trace_source(trace);
    walk->tables = tr_trace_tables(trace);
    walk->index = tr_trace_chunks(trace);
    walk->counter = tr_counter_new(walk->tables);
    walk->path = tr_path_new();
    tr_sums_init(&walk->stored);
    walk->operand_bytes = g_string_new(NULL);
    walk->access_bytes = g_string_new(NULL);
    tr_input_rewind(walk->source->input);
    return walk;
}

void tr_walk_free(struct tr_walk *walk)
{
    if (!walk)
        return;
    g_string_free(walk->access_bytes, TRUE);
    g_string_free(walk->operand_bytes, TRUE);
    tr_sums_clear(&walk->stored);
    tr_access_coder_free(walk->access_coder);
    tr_path_free(walk->path);
    tr_counter_free(walk->counter);
    g_free(walk);
}

bool tr_walk_want_accesses(struct tr_walk *walk)
{
    if (!walk->access_coder && g_strcmp0(tr_tables_fact(walk->tables, "mem"), "1") == 0)
        walk->access_coder = tr_access_coder_new(walk->tables);
    return walk->access_coder;
}

static const struct tr_chunk *chunk_at(const struct tr_walk *walk, uint32_t number)
{
    return &g_array_index(walk->index->chunks, struct tr_chunk, number);
}

uint32_t tr_walk_chunks_before(const struct tr_walk *walk, uint32_t space, uint64_t at)
{
    const struct tr_share *shares = (const void *)walk->index->shares->data;
    g_autofree uint64_t *retired = g_new0(uint64_t, walk->tables->spaces->len);
    uint32_t nchunks = 0;
    for (uint32_t i = 0; at && nchunks < walk->index->chunks->len; nchunks++) {
        for (; i < chunk_at(walk, nchunks)->shares_end; i++) {
            retired[shares[i].space] += shares[i].ninstructions;
            if ((space == TR_NONE || space == shares[i].space) && retired[shares[i].space] >= at)
                return nchunks;
        }
    }
    return nchunks;
}

void tr_walk_seek(struct tr_walk *walk, uint32_t nchunks, uint64_t *retired)
{
    const struct tr_share *shares = (const void *)walk->index->shares->data;
    for (uint32_t i = 0; nchunks && i < chunk_at(walk, nchunks - 1)->shares_end; i++)
        retired[shares[i].space] += shares[i].ninstructions;
    walk->nread = walk->nskipped = nchunks;
    while (walk->nread && walk->nread < walk->index->chunks->len &&
           !chunk_at(walk, walk->nread - 1)->can_seek)
        walk->nread--;
    if (walk->nread)
        tr_source_seek(walk->source, chunk_at(walk, walk->nread - 1)->end);
}

static bool fail(struct tr_walk *walk, const char *cause)
{
    return tr_error_set(&walk->error, walk->source->offset, "%s", cause);
}

static void take_payload(struct tr_walk *walk, GString **kept)
{
    GString *spare = *kept;
    *kept = walk->source->payload;
    walk->source->payload = spare;
}

/* Leaves the path as the source's payload. */
static bool read_chunk(struct tr_walk *walk)
{
    static const char changed[] = "the file changed while it was being read";
    struct tr_source *source = walk->source;
    if (!walk->nread && !tr_source_read_header(source, &walk->error))
        return false;
    walk->stored.nsteps = 0;
    g_string_truncate(walk->operand_bytes, 0);
    g_string_truncate(walk->access_bytes, 0);
    do {
        if (!tr_source_read_record(source, &walk->error))
            return false;
        if (source->type == TR_RECORD_SUMS && tr_sums_decode(&walk->stored, source->payload))
            return fail(walk, changed);
        if (source->type == TR_RECORD_OPERANDS)
            take_payload(walk, &walk->operand_bytes);
        if (source->type == TR_RECORD_ACCESSES)
            take_payload(walk, &walk->access_bytes);
    } while (source->type != TR_RECORD_PATH);
    return (walk->stored.nsteps && source->check == chunk_at(walk, walk->nread++)->end.check) ||
           fail(walk, changed);
}

static bool start_chunk(struct tr_walk *walk)
{
    do
        if (!read_chunk(walk))
            return false;
    while (walk->nread <= walk->nskipped);
    walk->nsteps_left = walk->stored.nsteps;
    walk->naccesses = 0;
    tr_path_start_decoding(walk->path, walk->source->payload);
    walk->operand_columns = (struct tr_columns_in){ 0 };
    if (walk->operand_bytes->len)
        tr_columns_split(&walk->operand_columns, walk->operand_bytes, TR_OPERAND_COLUMNS);
    if (walk->access_coder)
        tr_access_start_decoding(walk->access_coder, walk->access_bytes);
    return true;
}

/* After a seek, the first step is one that the chunk does not hold. */
static bool resume(struct tr_walk *walk)
{
    if (walk->stored.first_thread >= walk->tables->threads->len)
        return fail(walk, "a chunk starts in the wrong thread");
    tr_counter_resume(walk->counter, &walk->stored);
    walk->steps[0] = tr_step_make(TR_STEP_THREAD, walk->stored.first_thread);
    walk->nsteps = 1;
    return true;
}

/* Sums have one encoding, so comparing bytes compares every field. */
static bool finish_chunk(struct tr_walk *walk)
{
    struct tr_sums counted = *tr_counter_close_chunk(walk->counter);
    /* Joins may lead from any chunk that was skipped. */
    if (walk->nskipped)
        counted.joins = walk->stored.joins;
    g_autoptr(GString) ours = tr_sums_encode(&counted);
    g_autoptr(GString) theirs = tr_sums_encode(&walk->stored);
    if (!g_string_equal(ours, theirs))
        return fail(walk, "a chunk's steps disagree with its sums");
    return (tr_path_finish_decoding(walk->path) && tr_columns_done(&walk->operand_columns)) ||
           fail(walk, "data follows a chunk's last step");
}

static bool read_operands(struct tr_walk *walk)
{
    for (size_t i = 0; i < walk->nsteps; i++) {
        if (tr_step_kind(walk->steps[i]) != TR_STEP_MARK)
            continue;
        enum tr_mark_type type = tr_mark_at(walk->tables, tr_step_operand(walk->steps[i]))->type;
        walk->operands[i] = tr_mark_has_operand(type) ? tr_operand_get(&walk->operand_columns, type)
                                                      : (struct tr_mark_operand){ 0 };
    }
    return !walk->operand_columns.malformed || fail(walk, "a mark's operand is malformed");
}

static bool read_steps(struct tr_walk *walk)
{
    walk->nsteps_out = 0;
    if (!walk->nsteps_left) {
        if (!start_chunk(walk))
            return false;
        if (walk->nskipped && walk->nread == walk->nskipped + 1)
            return resume(walk);
    }
    size_t nsteps = walk->nsteps = MIN(walk->nsteps_left, BATCH_STEPS);
    if (!tr_path_decode(walk->path, walk->steps, nsteps))
        return fail(walk, "a chunk's steps are cut short");
    if (tr_counter_add(walk->counter, walk->steps, nsteps, UINT64_MAX) < nsteps)
        return fail(walk, tr_counter_error(walk->counter));
    if (walk->tables->marks->len && !read_operands(walk))
        return false;
    walk->nsteps_left -= nsteps;
    return walk->nsteps_left || finish_chunk(walk);
}

/* Shortens the batch to the steps whose accesses fit. */
static bool read_accesses(struct tr_walk *walk, struct tr_steps *batch)
{
    batch->accesses = walk->accesses;
    batch->first_access = walk->first_access;
    batch->nsteps = tr_access_decode(walk->access_coder, batch->steps, batch->nsteps,
                                     walk->accesses, BATCH_ACCESSES, walk->first_access);
    walk->naccesses += walk->first_access[batch->nsteps];
    bool is_last = !walk->nsteps_left && walk->nsteps_out + batch->nsteps == walk->nsteps;
    if (!batch->nsteps || (is_last && !tr_access_finish_decoding(walk->access_coder)))
        return fail(walk, "a chunk's data accesses are malformed");
    return walk->naccesses < TR_MAX_CHUNK_ACCESSES + TR_RUN_MAX_ACCESSES ||
           fail(walk, "more data accesses in a chunk than the format's limit");
}

static bool read_batch(struct tr_walk *walk, struct tr_steps *batch)
{
    if (walk->nsteps_out == walk->nsteps && !read_steps(walk))
        return false;
    struct tr_steps next = { .steps = walk->steps + walk->nsteps_out,
                             .nsteps = walk->nsteps - walk->nsteps_out,
                             .operands = walk->operands + walk->nsteps_out };
    if (walk->access_coder && !read_accesses(walk, &next))
        return false;
    walk->nsteps_out += next.nsteps;
    *batch = next;
    return true;
}

enum tr_walk_result tr_walk_next(struct tr_walk *walk, struct tr_steps *batch, struct tr_error *err)
{
    *batch = (struct tr_steps){ .steps = walk->steps };
    if (!walk->failed && walk->nsteps_out == walk->nsteps && !walk->nsteps_left &&
        walk->nread == walk->index->chunks->len)
        return TR_WALK_END;
    if (!walk->failed && read_batch(walk, batch))
        return TR_WALK_STEPS;
    walk->failed = true;
    *err = walk->error;
    return TR_WALK_FAILED;
}
