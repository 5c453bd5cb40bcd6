/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "chunks.h"

#include <string.h>

#include "common/hash.h"

void tr_chunks_init(struct tr_chunks *chunks, const struct tr_records *scanned,
                    const struct tr_tables *tables)
{
    *chunks = (struct tr_chunks){ scanned,
                                  tables,
                                  TR_ARRAY_NEW(struct tr_chunk),
                                  TR_ARRAY_NEW(struct tr_thread_count),
                                  TR_ARRAY_NEW_ZEROED(struct tr_chunk_span),
                                  .seed = tr_hash_new_seed() };
}

uint64_t tr_chunks_hash(const struct tr_chunks *chunks, const struct tr_bytes *payload)
{
    uint64_t hash = tr_hash_mix(chunks->seed, payload->len);
    for (size_t at = 0; at < payload->len; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, payload->str + at, MIN(sizeof word, payload->len - at));
        hash = tr_hash_mix(hash, word);
    }
    return hash;
}

static void add_count(struct tr_chunks *chunks, uint32_t lane, uint64_t ninstructions)
{
    uint32_t number = chunks->list->len;
    struct tr_thread_count count = { tr_lane_process(chunks->tables, lane), tr_lane_is_kernel(lane),
                                     ninstructions };
    TR_ARRAY_PUSH(chunks->thread_counts, count);
    struct tr_chunk_span *span = &TR_ARRAY_AT(chunks->spans, struct tr_chunk_span, count.process);
    *span = (struct tr_chunk_span){ span->end ? span->first : number, number + 1 };
}

void tr_chunks_add(struct tr_chunks *chunks, const struct tr_sums *sums, uint64_t sums_hash,
                   struct tr_bytes *outline, const struct tr_scanned *sequence)
{
    uint32_t number = chunks->list->len;
    tr_array_resize(chunks->spans, chunks->tables->processes->len);
    for (uint32_t i = 0; i < sums->threads->len; i++) {
        const struct tr_thread_sum *sum = &TR_ARRAY_AT(sums->threads, struct tr_thread_sum, i);
        add_count(chunks, sum->thread, sum->totals.logged + sum->totals.unlogged);
    }
    /* A thread's last system call may lie in a later chunk than its last instruction. */
    const struct tr_kernel_count *kernel = (const void *)sums->kernel->data;
    for (uint32_t i = 0; i < sums->kernel->len; i++)
        if (!i || kernel[i].thread != kernel[i - 1].thread)
            add_count(chunks, kernel[i].thread, 0);
    struct tr_chunk chunk = { sequence->end,
                              sequence->can_seek,
                              .counts_end = chunks->thread_counts->len,
                              .has_marks = sums->marks->len,
                              .outline = outline,
                              .dictionary_start = number,
                              .sums_hash = sums_hash };
    if (number && !sums->empties_dictionary && chunks->version > 1)
        chunk.dictionary_start = tr_chunk_at(chunks, number - 1)->dictionary_start;
    TR_ARRAY_PUSH(chunks->list, chunk);
}

uint32_t tr_chunks_before(const struct tr_chunks *chunks, uint32_t process, uint64_t at,
                          bool numbers_kernel)
{
    TR_AUTO_FREE uint64_t *retired = TR_NEW_ZEROED(uint64_t, chunks->tables->processes->len);
    uint32_t nchunks = 0;
    for (; (at || process != TR_NONE) && nchunks < chunks->list->len; nchunks++) {
        const struct tr_thread_count *count = tr_chunks_counts(chunks, nchunks);
        for (; count < tr_chunks_counts(chunks, nchunks + 1); count++) {
            retired[count->process] += tr_thread_count_numbered(count, numbers_kernel);
            /* A process's first steps need not count anything, so they may lie a chunk earlier. */
            if ((process == TR_NONE || process == count->process) && retired[count->process] >= at)
                return nchunks - (nchunks && !at);
        }
    }
    return nchunks;
}

uint32_t tr_chunks_through(const struct tr_chunks *chunks, uint32_t process, uint64_t at,
                           bool numbers_kernel)
{
    TR_AUTO_FREE uint64_t *retired = TR_NEW_ZEROED(uint64_t, chunks->tables->processes->len);
    uint32_t nchunks = 0;
    for (uint32_t number = 0; number < chunks->list->len; number++) {
        const struct tr_thread_count *count = tr_chunks_counts(chunks, number);
        for (; count < tr_chunks_counts(chunks, number + 1); count++) {
            if ((process == TR_NONE || process == count->process) && retired[count->process] <= at)
                nchunks = number + 1;
            retired[count->process] += tr_thread_count_numbered(count, numbers_kernel);
        }
    }
    /* A process's last steps need not count anything, so they may lie a chunk later. */
    return MIN(nchunks + 1, chunks->list->len);
}

struct tr_chunk_span tr_chunks_span(const struct tr_chunks *chunks, uint32_t process)
{
    return process < chunks->spans->len ? TR_ARRAY_AT(chunks->spans, struct tr_chunk_span, process)
                                        : (struct tr_chunk_span){ 0 };
}

bool tr_chunks_has_process(const struct tr_chunks *chunks, uint32_t number, uint32_t process)
{
    const struct tr_thread_count *count = tr_chunks_counts(chunks, number);
    for (; count < tr_chunks_counts(chunks, number + 1); count++)
        if (count->process == process)
            return true;
    return false;
}

void tr_chunk_parts_init(struct tr_chunk_parts *parts)
{
    *parts = (struct tr_chunk_parts){ tr_bytes_new(), tr_bytes_new(), tr_bytes_new(),
                                      tr_bytes_new(), .sequence = tr_bytes_new() };
    tr_sums_init(&parts->sums);
}

void tr_chunk_parts_clear(struct tr_chunk_parts *parts)
{
    tr_bytes_free(parts->paths);
    tr_bytes_free(parts->operands);
    tr_bytes_free(parts->accesses);
    tr_bytes_free(parts->pages);
    tr_bytes_free(parts->sequence);
    tr_sums_clear(&parts->sums);
}

bool tr_chunk_parts_check(const struct tr_chunk_parts *parts, const char *cause,
                          struct tr_error *err)
{
    return !cause || tr_error_set(err, parts->offset, "%s", cause);
}

void tr_chunk_reader_init(struct tr_chunk_reader *reader, const struct tr_chunks *chunks)
{
    *reader = (struct tr_chunk_reader){ chunks, PTHREAD_MUTEX_INITIALIZER, .next = TR_NONE };
    tr_records_share(&reader->records, chunks->scanned);
}

void tr_chunk_reader_clear(struct tr_chunk_reader *reader)
{
    tr_records_clear(&reader->records);
}

/* Goes as near to the start of a chunk as the file allows, but not past it. */
static bool approach(struct tr_chunk_reader *reader, uint32_t number, struct tr_error *err)
{
    const struct tr_chunks *chunks = reader->chunks;
    uint32_t start = number;
    while (start && start != reader->next && !tr_chunk_at(chunks, start - 1)->can_seek)
        start--;
    if (start == reader->next)
        return true;
    reader->next = start;
    if (!start)
        return tr_records_rewind(&reader->records, err);
    tr_records_seek(&reader->records, tr_chunk_at(chunks, start - 1)->end);
    return true;
}

static void take_payload(struct tr_records *records, struct tr_bytes **kept)
{
    struct tr_bytes *spare = *kept;
    *kept = records->payload;
    records->payload = spare;
}

static bool read_next(struct tr_chunk_reader *reader, unsigned roles, struct tr_chunk_parts *parts,
                      struct tr_error *err)
{
    const struct tr_chunks *chunks = reader->chunks;
    struct tr_records *records = &reader->records;
    struct tr_bytes **kept[] = { [TR_RECORD_SEQUENCE - TR_RECORD_SUMS] = &parts->sequence,
                                 &parts->operands,
                                 &parts->accesses,
                                 &parts->paths };
    const struct tr_chunk *chunk = tr_chunk_at(chunks, reader->next++);
    bool lacks_sums = roles & TR_ROLE(TR_MEMBER_SUMS);
    if (lacks_sums && records->version == 1)
        roles |= TR_ROLE(TR_MEMBER_TABLES);
    for (size_t i = 1; i < TR_LENGTH_OF(kept); i++)
        tr_bytes_resize(*kept[i], 0);
    tr_bytes_resize(parts->pages, 0);
    for (bool is_over = false; !is_over;) {
        enum tr_member_role role;
        if (tr_records_skip_member(records, ~roles, false, &role)) {
            is_over = role == TR_MEMBER_SEQUENCE;
            continue;
        }
        if (!tr_records_next(records, err))
            return false;
        is_over = records->type == TR_RECORD_SEQUENCE;
        if (records->type == TR_RECORD_SUMS && lacks_sums)
            lacks_sums =
                tr_chunks_hash(chunks, records->payload) != chunk->sums_hash ||
                tr_sums_decode(&parts->sums, records->payload, records->version, chunks->tables);
        else if (records->type > TR_RECORD_SUMS && records->type <= TR_RECORD_PATHS)
            take_payload(records, kept[records->type - TR_RECORD_SUMS]);
        else if (records->type == TR_RECORD_PAGES)
            take_payload(records, &parts->pages);
    }
    if (chunk->can_seek && !tr_records_check_trailer(records, err))
        return false;
    return (!lacks_sums && records->check == chunk->end.check) ||
           tr_error_set(err, records->offset, "the file changed while it was being read");
}

bool tr_chunks_read(struct tr_chunk_reader *reader, uint32_t number, unsigned roles,
                    struct tr_chunk_parts *parts, struct tr_error *err)
{
    tr_heap_lock(&reader->lock);
    bool good = approach(reader, number, err);
    while (good && reader->next <= number)
        good = read_next(reader, reader->next == number ? roles : 0, parts, err);
    if (!good)
        reader->next = TR_NONE;
    parts->offset = reader->records.offset;
    tr_heap_unlock(&reader->lock);
    return good;
}
