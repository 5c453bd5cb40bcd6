/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "process_sums.h"

#include "chunks.h"
#include "common/search.h"

/* Rows of blocks and of edges are the same size, and start with their process. */
G_STATIC_ASSERT(sizeof(struct tr_block_sum) == sizeof(struct tr_edge_sum));

static guint first_row_of(const GArray *rows, uint32_t process)
{
    return TR_PARTITION_POINT(rows->len,
                              g_array_index(rows, struct tr_block_sum, middle).process < process);
}

static void visit(const struct tr_sums *sums, uint32_t process,
                  const struct tr_sums_visitor *visitor)
{
    guint end = first_row_of(sums->blocks, process + 1);
    for (guint i = first_row_of(sums->blocks, process); i < end; i++)
        visitor->block(&g_array_index(sums->blocks, struct tr_block_sum, i), visitor->data);
    end = first_row_of(sums->edges, process + 1);
    for (guint i = first_row_of(sums->edges, process); visitor->edge && i < end; i++)
        visitor->edge(&g_array_index(sums->edges, struct tr_edge_sum, i), visitor->data);
}

bool tr_trace_visit_sums(struct tr_trace *trace, uint32_t process,
                         const struct tr_sums_visitor *visitor, struct tr_error *err)
{
    struct tr_chunks *chunks = tr_trace_chunks(trace);
    struct tr_chunk_span span = tr_chunks_span(chunks, process);
    for (uint32_t number = span.first; number < span.end; number++) {
        if (!tr_chunks_has_process(chunks, number, process))
            continue;
        const struct tr_sums *sums = tr_chunks_sums(chunks, number, err);
        if (!sums)
            return false;
        visit(sums, process, visitor);
    }
    return true;
}
