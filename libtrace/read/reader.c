/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a trace: checks its records, and takes in its tables and sums. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "libtrace/format/anonymous_code.h"
#include "libtrace/format/definitions.h"
#include "libtrace/format/end.h"
#include "trace.h"

/* A chunk counts only once its sequence has arrived, so a decoder can reach all that was counted.
 */
struct open_chunk {
    bool is_open;
    uint64_t offset;
    struct tr_sums sums;
    uint64_t sums_hash;
    struct tr_bytes *outline;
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
    tr_chunks_add(&trace->chunks, &chunk->sums, chunk->sums_hash, TR_STEAL(&chunk->outline),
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
        chunk->outline =
            tr_bytes_append(tr_bytes_new(), record->payload->str, record->payload->len);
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
    tr_bytes_free(chunk.outline);
    tr_sums_clear(&chunk.sums);
    return good && tr_records_expect_end(&trace->records, err);
}

static bool read_trace(struct tr_trace *trace, bool is_partial)
{
    if (!tr_records_read_header(&trace->records, &trace->damage))
        return false;
    trace->chunks.version = trace->records.version;
    if (read_records(trace, &trace->damage))
        return true;
    trace->damaged = true;
    trace->ending = (struct tr_ending){ .complete = false, .exit_status = -1 };
    return is_partial && trace->damage.code == TR_ERROR_DAMAGE;
}

struct opening {
    int fd;
    unsigned flags;
    struct tr_trace *trace;
    bool is_read;
};

static void open_trace(void *data)
{
    struct opening *opening = data;
    struct tr_trace *trace = opening->trace = TR_NEW_ZEROED(struct tr_trace, 1);
    tr_records_init(&trace->records, opening->fd);
    tr_tables_init(&trace->tables);
    trace->tally = tr_tally_new(&trace->tables);
    tr_chunks_init(&trace->chunks, &trace->records, &trace->tables);
    trace->own_fd = -1;
    trace->skims = opening->flags & TR_OPEN_LAZY;
    trace->digests = TR_ARRAY_NEW(uint64_t);
    if (!(opening->is_read = read_trace(trace, opening->flags & TR_OPEN_PARTIAL)))
        return;
    tr_tally_follow_tables(trace->tally);
    tr_anonymous_code_name(&trace->tables);
}

struct tr_trace *tr_trace_open_fd(int fd, unsigned flags, uint64_t max_nbytes,
                                  struct tr_error *error)
{
    if (flags & ~(TR_OPEN_PARTIAL | TR_OPEN_LAZY)) {
        tr_error_of_usage(error, "a flag is unknown");
        return NULL;
    }
    struct tr_heap *heap = tr_heap_new(max_nbytes ? max_nbytes : UINT64_MAX);
    struct opening opening = { fd, .flags = flags };
    if (tr_run_guarded(heap, open_trace, &opening, error) &&
        (opening.is_read || tr_error_pass_on(error, &opening.trace->damage))) {
        opening.trace->heap = heap;
        return opening.trace;
    }
    tr_heap_free(heap);
    return NULL;
}

struct tr_trace *tr_trace_open(const char *path, unsigned flags, uint64_t max_nbytes,
                               struct tr_error *error)
{
    int fd = TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC));
    if (fd < 0) {
        tr_error_of_system(error, errno);
        return NULL;
    }
    struct tr_trace *trace = tr_trace_open_fd(fd, flags, max_nbytes, error);
    if (trace)
        trace->own_fd = fd;
    else
        close(fd);
    return trace;
}

void tr_trace_free(struct tr_trace *trace)
{
    if (!trace)
        return;
    tr_unpacker_free(trace->spare_unpacker);
    tr_sums_reader_free(trace->spare_sums_reader);
    if (trace->own_fd >= 0)
        close(trace->own_fd);
    tr_heap_free(trace->heap);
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
    *digest = TR_ARRAY_AT(trace->digests, uint64_t, thread);
    return true;
}
