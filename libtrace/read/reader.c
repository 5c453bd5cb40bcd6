/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "reader.h"

#include <string.h>

#include "libtrace/format/definitions.h"
#include "libtrace/format/sums.h"
#include "records.h"

struct tr_trace {
    struct tr_records records;
    struct tr_tables tables;
    struct tr_tally *tally;
    struct tr_chunks index;
    bool skims;
    GPtrArray *outlines;
    struct tr_ending ending;
    bool damaged;
    struct tr_error damage;
};

/* A chunk counts only once its path has arrived, so a decoder can reach all that was counted. */
struct open_chunk {
    bool is_open;
    uint64_t offset;
    struct tr_sums sums;
};

static const char *start_chunk(struct tr_trace *trace, struct open_chunk *chunk)
{
    chunk->is_open = true;
    chunk->offset = trace->records.offset;
    const char *cause = tr_sums_decode(&chunk->sums, trace->records.payload);
    if (!cause && (chunk->sums.first_thread == TR_NONE) != (trace->index.chunks->len == 0))
        return "a chunk starts in the wrong thread";
    return cause;
}

static void add_to_index(struct tr_trace *trace, const GArray *threads)
{
    for (uint32_t i = 0; i < threads->len; i++) {
        const struct tr_thread_sum *sum = &g_array_index(threads, struct tr_thread_sum, i);
        struct tr_thread_count count = { tr_thread_at(&trace->tables, sum->thread)->process,
                                         sum->totals.logged + sum->totals.unlogged };
        g_array_append_val(trace->index.thread_counts, count);
    }
    struct tr_chunk chunk = { .counts_end = trace->index.thread_counts->len };
    chunk.can_seek = tr_records_tell(&trace->records, &chunk.end);
    g_array_append_val(trace->index.chunks, chunk);
}

static bool finish_chunk(struct tr_trace *trace, struct open_chunk *chunk, struct tr_error *err)
{
    const char *cause = tr_tally_accept(trace->tally, &chunk->sums);
    if (cause)
        return tr_error_set(err, chunk->offset, "%s", cause);
    chunk->is_open = false;
    add_to_index(trace, chunk->sums.threads);
    return true;
}

static const char *take_end(struct tr_trace *trace)
{
    struct tr_end end;
    struct tr_totals totals = tr_tally_totals(trace->tally);
    const char *cause = tr_end_decode(&end, trace->records.payload);
    if (cause)
        return cause;
    if (end.nchunks != trace->index.chunks->len || memcmp(&end.totals, &totals, sizeof totals) != 0)
        return "the end record's totals disagree with the chunks";
    trace->ending = end.ending;
    return NULL;
}

/* An outline is of no use without all those before it. */
static void keep_outline(struct tr_trace *trace, const GString *payload)
{
    if (trace->skims && trace->outlines->len == trace->index.chunks->len)
        g_ptr_array_add(trace->outlines, g_string_new_len(payload->str, (gssize)payload->len));
}

static void free_outline(void *outline)
{
    g_string_free(outline, TRUE);
}

static bool take_record(struct tr_trace *trace, struct open_chunk *chunk, struct tr_error *err)
{
    const struct tr_records *records = &trace->records;
    const char *cause;
    bool is_side = records->type == TR_RECORD_OPERANDS || records->type == TR_RECORD_ACCESSES;
    if (records->type == TR_RECORD_OUTLINE && !chunk->is_open)
        keep_outline(trace, records->payload);
    if (records->type & TR_RECORD_SKIPPABLE || (is_side && chunk->is_open))
        return true;
    if (tr_record_is_definition(records->type) && !chunk->is_open)
        cause = tr_definitions_decode(&trace->tables, records->type, records->payload);
    else if (records->type == TR_RECORD_SUMS && !chunk->is_open)
        cause = start_chunk(trace, chunk);
    else if (records->type == TR_RECORD_PATH && chunk->is_open)
        return finish_chunk(trace, chunk, err);
    else if (records->type == TR_RECORD_END && !chunk->is_open)
        cause = take_end(trace);
    else
        return tr_error_set(err, records->offset, "a record of type %u is unknown or out of place",
                            records->type);
    return !cause || tr_error_set(err, records->offset, "%s", cause);
}

static bool take_next(struct tr_trace *trace, struct open_chunk *chunk, struct tr_error *err)
{
    if (trace->skims && chunk->is_open && tr_records_skip_path(&trace->records))
        return finish_chunk(trace, chunk, err);
    return tr_records_next(&trace->records, err) && take_record(trace, chunk, err);
}

static bool read_records(struct tr_trace *trace, struct tr_error *err)
{
    struct open_chunk chunk = { 0 };
    bool good;
    tr_sums_init(&chunk.sums);
    do
        good = take_next(trace, &chunk, err);
    while (good && trace->records.type != TR_RECORD_END);
    tr_sums_clear(&chunk.sums);
    return good && tr_records_expect_end(&trace->records, err);
}

static bool read_trace(struct tr_trace *trace, enum tr_damage_policy policy)
{
    if (!tr_records_read_header(&trace->records, &trace->damage))
        return false;
    if (read_records(trace, &trace->damage))
        return true;
    trace->damaged = true;
    trace->ending = (struct tr_ending){ .complete = false, .exit_status = -1 };
    return policy == TR_KEEP_WHAT_PRECEDES_DAMAGE && !tr_input_is_unreadable(trace->records.input);
}

static struct tr_trace *open_trace(int fd, enum tr_damage_policy policy, bool skims,
                                   struct tr_error *err)
{
    struct tr_trace *trace = g_new0(struct tr_trace, 1);
    tr_records_init(&trace->records, fd);
    tr_tables_init(&trace->tables);
    trace->tally = tr_tally_new(&trace->tables);
    trace->index = (struct tr_chunks){ g_array_new(FALSE, FALSE, sizeof(struct tr_chunk)),
                                       g_array_new(FALSE, FALSE, sizeof(struct tr_thread_count)) };
    trace->skims = skims;
    trace->outlines = g_ptr_array_new_with_free_func(free_outline);
    if (read_trace(trace, policy))
        return trace;
    *err = trace->damage;
    tr_trace_free(trace);
    return NULL;
}

struct tr_trace *tr_trace_open(int fd, enum tr_damage_policy policy, struct tr_error *err)
{
    return open_trace(fd, policy, false, err);
}

struct tr_trace *tr_trace_skim(int fd, enum tr_damage_policy policy, struct tr_error *err)
{
    return open_trace(fd, policy, true, err);
}

void tr_trace_free(struct tr_trace *trace)
{
    if (!trace)
        return;
    g_ptr_array_unref(trace->outlines);
    g_array_unref(trace->index.thread_counts);
    g_array_unref(trace->index.chunks);
    tr_tally_free(trace->tally);
    tr_tables_clear(&trace->tables);
    tr_records_clear(&trace->records);
    g_free(trace);
}

const struct tr_tables *tr_trace_tables(const struct tr_trace *trace)
{
    return &trace->tables;
}

const struct tr_tally *tr_trace_tally(const struct tr_trace *trace)
{
    return trace->tally;
}

const struct tr_ending *tr_trace_ending(const struct tr_trace *trace)
{
    return &trace->ending;
}

const struct tr_error *tr_trace_damage(const struct tr_trace *trace)
{
    return trace->damaged ? &trace->damage : NULL;
}

const GPtrArray *tr_trace_outlines(const struct tr_trace *trace)
{
    return trace->outlines;
}

struct tr_records *tr_trace_records(struct tr_trace *trace)
{
    return &trace->records;
}

const struct tr_chunks *tr_trace_chunks(const struct tr_trace *trace)
{
    return &trace->index;
}
