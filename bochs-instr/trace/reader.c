/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "reader.h"

#include <string.h>

#include "definitions.h"
#include "source.h"
#include "sums.h"

struct tr_trace {
    struct tr_source source;
    struct tr_tables tables;
    struct tr_tally *tally;
    struct tr_extent extent;
    struct tr_ending ending;
    bool damaged;
    struct tr_error damage;
};

/* A chunk counts only once its path has arrived, so a walk can reach all that was counted. */
struct open_chunk {
    bool is_open;
    uint64_t offset;
    struct tr_sums sums;
};

static const char *start_chunk(struct tr_trace *trace, struct open_chunk *chunk)
{
    chunk->is_open = true;
    chunk->offset = trace->source.offset;
    const char *cause = tr_sums_decode(&chunk->sums, trace->source.payload);
    if (!cause && (chunk->sums.first_thread == TR_NONE) != (trace->extent.nchunks == 0))
        return "a chunk starts in the wrong thread";
    return cause;
}

static bool finish_chunk(struct tr_trace *trace, struct open_chunk *chunk, struct tr_error *err)
{
    const char *cause = tr_tally_accept(trace->tally, &chunk->sums);
    if (cause)
        return tr_error_set(err, chunk->offset, "%s", cause);
    chunk->is_open = false;
    trace->extent = (struct tr_extent){ trace->extent.nchunks + 1, trace->source.check };
    return true;
}

static const char *take_end(struct tr_trace *trace)
{
    struct tr_end end;
    struct tr_totals totals = tr_tally_totals(trace->tally);
    const char *cause = tr_end_decode(&end, trace->source.payload);
    if (cause)
        return cause;
    if (end.nchunks != trace->extent.nchunks || memcmp(&end.totals, &totals, sizeof totals) != 0)
        return "the end record's totals disagree with the chunks";
    trace->ending = end.ending;
    return NULL;
}

static bool take_record(struct tr_trace *trace, struct open_chunk *chunk, struct tr_error *err)
{
    const struct tr_source *source = &trace->source;
    const char *cause;
    if (source->type & TR_RECORD_SKIPPABLE)
        return true;
    if (tr_record_is_definition(source->type) && !chunk->is_open)
        cause = tr_definitions_decode(&trace->tables, source->type, source->payload);
    else if (source->type == TR_RECORD_SUMS && !chunk->is_open)
        cause = start_chunk(trace, chunk);
    else if (source->type == TR_RECORD_PATH && chunk->is_open)
        return finish_chunk(trace, chunk, err);
    else if (source->type == TR_RECORD_END && !chunk->is_open)
        cause = take_end(trace);
    else
        return tr_error_set(err, source->offset, "a record of type %u is unknown or out of place",
                            source->type);
    return !cause || tr_error_set(err, source->offset, "%s", cause);
}

static bool read_records(struct tr_trace *trace, struct tr_error *err)
{
    struct open_chunk chunk = { 0 };
    bool good;
    tr_sums_init(&chunk.sums);
    do
        good = tr_source_read_record(&trace->source, err) && take_record(trace, &chunk, err);
    while (good && trace->source.type != TR_RECORD_END);
    tr_sums_clear(&chunk.sums);
    return good && tr_source_read_nothing_more(&trace->source, err);
}

static bool read_trace(struct tr_trace *trace, enum tr_damage_policy policy)
{
    if (!tr_source_read_header(&trace->source, &trace->damage))
        return false;
    if (read_records(trace, &trace->damage))
        return true;
    trace->damaged = true;
    trace->ending = (struct tr_ending){ .complete = false, .exit_status = -1 };
    return policy == TR_KEEP_WHAT_PRECEDES_DAMAGE && !tr_input_is_unreadable(trace->source.input);
}

struct tr_trace *tr_trace_open(int fd, enum tr_damage_policy policy, struct tr_error *err)
{
    struct tr_trace *trace = g_new0(struct tr_trace, 1);
    tr_source_init(&trace->source, fd);
    tr_tables_init(&trace->tables);
    trace->tally = tr_tally_new(&trace->tables);
    if (read_trace(trace, policy))
        return trace;
    *err = trace->damage;
    tr_trace_free(trace);
    return NULL;
}

void tr_trace_free(struct tr_trace *trace)
{
    if (!trace)
        return;
    tr_tally_free(trace->tally);
    tr_tables_clear(&trace->tables);
    tr_source_clear(&trace->source);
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

struct tr_source *tr_trace_source(struct tr_trace *trace)
{
    return &trace->source;
}

struct tr_extent tr_trace_extent(const struct tr_trace *trace)
{
    return trace->extent;
}
