/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "reader.h"

#include <string.h>

#include "chunks.h"
#include "libtrace/format/definitions.h"
#include "libtrace/format/end.h"
#include "unpacker.h"

struct tr_trace {
    struct tr_records records;
    struct tr_tables tables;
    struct tr_tally *tally;
    struct tr_chunks chunks;
    struct tr_unpacker *spare_unpacker;
    bool skims;
    GArray *digests; /* uint64_t, by thread, or empty */
    struct tr_ending ending;
    bool damaged;
    struct tr_error damage;
};

/* A chunk counts only once its sequence has arrived, so a decoder can reach all that was counted.
 */
struct open_chunk {
    bool is_open;
    uint64_t offset;
    struct tr_sums sums;
    uint64_t sums_hash;
    GString *outline;
};

static const char *start_chunk(struct tr_trace *trace, struct open_chunk *chunk,
                               const struct tr_scanned *record)
{
    chunk->is_open = true;
    chunk->offset = record->offset;
    chunk->sums_hash = tr_chunks_hash(&trace->chunks, record->payload);
    const char *cause =
        tr_sums_decode(&chunk->sums, record->payload, trace->chunks.version, &trace->tables);
    if (!cause && (chunk->sums.first_thread == TR_NONE) != (trace->chunks.list->len == 0))
        return "a chunk starts in the wrong thread";
    return cause;
}

static bool finish_chunk(struct tr_trace *trace, struct open_chunk *chunk,
                         const struct tr_scanned *record, struct tr_error *err)
{
    const char *cause = tr_tally_accept(trace->tally, &chunk->sums);
    if (cause)
        return tr_error_set(err, chunk->offset, "%s", cause);
    chunk->is_open = false;
    tr_chunks_add(&trace->chunks, &chunk->sums, chunk->sums_hash, g_steal_pointer(&chunk->outline),
                  record);
    return true;
}

static const char *take_end(struct tr_trace *trace, const struct tr_scanned *record)
{
    struct tr_end end;
    struct tr_totals totals = tr_tally_totals(trace->tally);
    const char *cause = tr_end_decode(&end, trace->digests, record->payload, trace->chunks.version,
                                      trace->tables.threads->len);
    if (cause)
        return cause;
    if (end.nchunks != trace->chunks.list->len || memcmp(&end.totals, &totals, sizeof totals) != 0)
        return "the end record's totals disagree with the chunks";
    trace->ending = end.ending;
    return NULL;
}

static bool take_record(struct tr_trace *trace, struct open_chunk *chunk,
                        const struct tr_scanned *record, struct tr_error *err)
{
    const char *cause;
    bool is_side = record->type > TR_RECORD_SEQUENCE && record->type <= TR_RECORD_PATHS;
    if (record->type == TR_RECORD_OUTLINE && trace->chunks.version > 1 && trace->skims &&
        chunk->is_open && !chunk->outline)
        chunk->outline = g_string_new_len(record->payload->str, (gssize)record->payload->len);
    if (record->type & TR_RECORD_SKIPPABLE || (is_side && chunk->is_open))
        return true;
    if (tr_record_is_definition(record->type) && !chunk->is_open)
        cause = tr_definitions_decode(&trace->tables, record->type, record->payload);
    else if (record->type == TR_RECORD_SUMS && !chunk->is_open)
        cause = start_chunk(trace, chunk, record);
    else if (record->type == TR_RECORD_SEQUENCE && chunk->is_open)
        return finish_chunk(trace, chunk, record, err);
    else if (record->type == TR_RECORD_END && !chunk->is_open)
        cause = take_end(trace, record);
    else
        return tr_error_set(err, record->offset, "a record of type %u is out of place",
                            record->type);
    return !cause || tr_error_set(err, record->offset, "%s", cause);
}

static bool read_records(struct tr_trace *trace, struct tr_error *err)
{
    struct open_chunk chunk = { 0 };
    struct tr_scanner *scanner = tr_scanner_new(&trace->records, trace->skims);
    const struct tr_scanned *record;
    bool good;
    tr_sums_init(&chunk.sums);
    do
        good = (record = tr_scanner_next(scanner, err)) && take_record(trace, &chunk, record, err);
    while (good && record->type != TR_RECORD_END);
    tr_scanner_free(scanner);
    if (chunk.outline)
        g_string_free(chunk.outline, TRUE);
    tr_sums_clear(&chunk.sums);
    return good && tr_records_expect_end(&trace->records, err);
}

static bool read_trace(struct tr_trace *trace, enum tr_damage_policy policy)
{
    if (!tr_records_read_header(&trace->records, &trace->damage))
        return false;
    trace->chunks.version = trace->records.version;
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
    tr_chunks_init(&trace->chunks, &trace->records, &trace->tables);
    trace->skims = skims;
    trace->digests = g_array_new(FALSE, FALSE, sizeof(uint64_t));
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
    tr_unpacker_free(trace->spare_unpacker);
    g_array_unref(trace->digests);
    tr_chunks_clear(&trace->chunks);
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

uint32_t tr_trace_version(const struct tr_trace *trace)
{
    return trace->chunks.version;
}

const struct tr_error *tr_trace_damage(const struct tr_trace *trace)
{
    return trace->damaged ? &trace->damage : NULL;
}

bool tr_trace_digest(const struct tr_trace *trace, uint32_t thread, uint64_t *digest)
{
    if (trace->damaged || thread >= trace->digests->len)
        return false;
    *digest = g_array_index(trace->digests, uint64_t, thread);
    return true;
}

struct tr_chunks *tr_trace_chunks(struct tr_trace *trace)
{
    return &trace->chunks;
}

struct tr_unpacker **tr_trace_spare_unpacker(struct tr_trace *trace)
{
    return &trace->spare_unpacker;
}
