/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * One process's part of the sums. A trace's tally covers all processes together, as one for each
 * would take memory without bound, so these are read again when they are asked for.
 */
#include <stdatomic.h>

#include "common/search.h"
#include "trace.h"

/* Many processes may share a chunk, so the last one's sums are kept for the next call. */
struct tr_sums_reader {
    struct tr_heap *heap;
    struct tr_chunk_reader reader;
    uint32_t kept; /* the chunk whose sums are in `parts`, or TR_NONE */
    struct tr_chunk_parts parts;
};

struct visit {
    const struct tr_chunks *chunks;
    uint32_t chunk;
    struct tr_heap *heap;
    struct tr_sums_reader *sums; /* in that heap, or NULL */
    struct tr_error error;
};

/* Rows of blocks and of edges are the same size, and start with their process. */
TR_STATIC_ASSERT(sizeof(struct tr_block_sum) == sizeof(struct tr_edge_sum));

static uint32_t first_row_of(const struct tr_array *rows, uint32_t process)
{
    return TR_PARTITION_POINT(rows->len,
                              TR_ARRAY_AT(rows, struct tr_block_sum, middle).process < process);
}

void tr_sums_reader_free(struct tr_sums_reader *sums)
{
    if (sums)
        tr_heap_free(sums->heap);
}

static void read_sums(void *data)
{
    struct visit *visit = data;
    struct tr_sums_reader *sums = visit->sums;
    if (!sums) {
        sums = visit->sums = TR_NEW(struct tr_sums_reader, 1);
        *sums = (struct tr_sums_reader){ visit->heap, .kept = TR_NONE };
        tr_chunk_reader_init(&sums->reader, visit->chunks);
        tr_chunk_parts_init(&sums->parts);
    }
    bool is_read = sums->kept == visit->chunk ||
                   tr_chunks_read(&sums->reader, visit->chunk, TR_ROLE(TR_MEMBER_SUMS),
                                  &sums->parts, &visit->error);
    sums->kept = is_read ? visit->chunk : TR_NONE;
}

/* The caller's functions run outside the guard, so they may use the library themselves. */
bool tr_trace_visit_sums(struct tr_trace *trace, uint32_t process,
                         void (*block)(const struct tr_block_sum *sum, void *data),
                         void (*edge)(const struct tr_edge_sum *sum, void *data), void *data,
                         struct tr_error *error)
{
    if (process >= trace->tables.processes->len)
        return tr_error_of_usage(error, "the trace has no such process");
    struct tr_chunk_span span = tr_chunks_span(&trace->chunks, process);
    struct visit visit = { &trace->chunks, span.first,
                           .sums = atomic_exchange(&trace->spare_sums_reader, NULL) };
    visit.heap = visit.sums ? visit.sums->heap : tr_heap_new_child(trace->heap);
    for (; visit.chunk < span.end; visit.chunk++) {
        if (!tr_chunks_has_process(&trace->chunks, visit.chunk, process))
            continue;
        if (!tr_run_guarded(visit.heap, read_sums, &visit, error) ||
            (visit.sums->kept == TR_NONE && !tr_error_pass_on(error, &visit.error)))
            break;
        const struct tr_sums *sums = &visit.sums->parts.sums;
        uint32_t end = first_row_of(sums->blocks, process + 1);
        for (uint32_t i = first_row_of(sums->blocks, process); i < end; i++)
            block(&TR_ARRAY_AT(sums->blocks, struct tr_block_sum, i), data);
        end = first_row_of(sums->edges, process + 1);
        for (uint32_t i = first_row_of(sums->edges, process); edge && i < end; i++)
            edge(&TR_ARRAY_AT(sums->edges, struct tr_edge_sum, i), data);
    }
    bool is_whole = visit.chunk == span.end;
    if (is_whole && visit.sums)
        tr_sums_reader_free(atomic_exchange(&trace->spare_sums_reader, visit.sums));
    else
        tr_heap_free(visit.heap);
    return is_whole;
}
