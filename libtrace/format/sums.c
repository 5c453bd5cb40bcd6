/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "sums.h"

#include "columns.h"
#include "format.h"

enum sums_column {
    HEAD,
    THREAD,
    LOGGED,
    UNLOGGED,
    REP_ITERATIONS,
    BLOCK,
    EXECUTIONS,
    TAKEN,
    FALLTHROUGH_FROM,
    FALLTHROUGH_TO,
    FALLTHROUGH_COUNT,
    MARK,
    MARK_COUNT,
    BLOCK_PROCESS, /* format 1 ends before this */
    FALLTHROUGH_PROCESS,
    KERNEL_THREAD, /* so does a chunk with no kernel steps */
    KERNEL_CAUSE,
    KERNEL_CALLS,
    KERNEL_INSNS,
    SUMS_COLUMNS
};

void tr_sums_init(struct tr_sums *sums)
{
    *sums = (struct tr_sums){ .threads = TR_ARRAY_NEW(struct tr_thread_sum),
                              .blocks = TR_ARRAY_NEW(struct tr_block_sum),
                              .edges = TR_ARRAY_NEW(struct tr_edge_sum),
                              .marks = TR_ARRAY_NEW(struct tr_mark_sum),
                              .kernel = TR_ARRAY_NEW(struct tr_kernel_count) };
}

void tr_sums_clear(struct tr_sums *sums)
{
    tr_array_free(sums->threads);
    tr_array_free(sums->blocks);
    tr_array_free(sums->edges);
    tr_array_free(sums->marks);
    tr_array_free(sums->kernel);
}

void tr_sums_empty(struct tr_sums *sums)
{
    tr_array_resize(sums->threads, 0);
    tr_array_resize(sums->blocks, 0);
    tr_array_resize(sums->edges, 0);
    tr_array_resize(sums->marks, 0);
    tr_array_resize(sums->kernel, 0);
}

/* Every row starts with its key, of one to three numbers. */
static int compare_keys(const void *left, const void *right, void *length)
{
    const uint32_t *a = left, *b = right;
    for (size_t i = 0; i < (uintptr_t)length; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

#define EDGE_KEY (void *)3

void tr_sums_sort(struct tr_sums *sums)
{
    tr_array_sort_with(sums->threads, compare_keys, (void *)1);
    tr_array_sort_with(sums->marks, compare_keys, (void *)1);
    tr_array_sort_with(sums->kernel, compare_keys, (void *)2);
    tr_array_sort_with(sums->edges, compare_keys, EDGE_KEY);
    struct tr_edge_sum *edges = (void *)sums->edges->data;
    uint32_t nkept = 0;
    for (uint32_t i = 0; i < sums->edges->len; i++) {
        if (nkept && !compare_keys(&edges[nkept - 1], &edges[i], EDGE_KEY))
            edges[nkept - 1].count += edges[i].count;
        else
            edges[nkept++] = edges[i];
    }
    tr_array_resize(sums->edges, nkept);
}

static void put_thread(struct tr_columns_out *out, const struct tr_thread_sum *sum)
{
    tr_put_delta(out, THREAD, sum->thread);
    tr_put_number(out, LOGGED, sum->totals.logged);
    tr_put_number(out, UNLOGGED, sum->totals.unlogged);
    tr_put_number(out, REP_ITERATIONS, sum->totals.rep_iterations);
}

static void put_block(struct tr_columns_out *out, const struct tr_block_sum *sum)
{
    tr_put_delta(out, BLOCK_PROCESS, sum->process);
    tr_put_delta(out, BLOCK, sum->block);
    tr_put_number(out, EXECUTIONS, sum->executions);
    tr_put_number(out, TAKEN, sum->taken ? sum->executions - sum->taken + 1 : 0);
}

static void put_fallthrough(struct tr_columns_out *out, const struct tr_edge_sum *edge)
{
    tr_put_delta(out, FALLTHROUGH_PROCESS, edge->process);
    tr_put_delta(out, FALLTHROUGH_FROM, edge->from);
    out->previous[FALLTHROUGH_TO] = edge->from;
    tr_put_delta(out, FALLTHROUGH_TO, edge->to);
    tr_put_number(out, FALLTHROUGH_COUNT, edge->count);
}

static void put_mark(struct tr_columns_out *out, const struct tr_mark_sum *sum)
{
    tr_put_delta(out, MARK, sum->mark);
    tr_put_number(out, MARK_COUNT, sum->count);
}

static void put_kernel(struct tr_columns_out *out, const struct tr_kernel_count *sum)
{
    tr_put_delta(out, KERNEL_THREAD, sum->thread);
    tr_put_delta(out, KERNEL_CAUSE, sum->cause);
    tr_put_number(out, KERNEL_CALLS, sum->ncalls);
    tr_put_number(out, KERNEL_INSNS, sum->ninsns);
}

struct tr_bytes *tr_sums_encode(const struct tr_sums *sums)
{
    struct tr_columns_out out = { 0 };
    tr_put_number(&out, HEAD, sums->nsteps);
    tr_put_number(&out, HEAD, sums->first_instruction);
    tr_put_number(&out, HEAD, (uint32_t)(sums->first_thread + 1));
    tr_put_number(&out, HEAD, sums->empties_dictionary);
    for (uint32_t i = 0; i < sums->threads->len; i++)
        put_thread(&out, &TR_ARRAY_AT(sums->threads, struct tr_thread_sum, i));
    for (uint32_t i = 0; i < sums->blocks->len; i++)
        put_block(&out, &TR_ARRAY_AT(sums->blocks, struct tr_block_sum, i));
    for (uint32_t i = 0; i < sums->edges->len; i++)
        put_fallthrough(&out, &TR_ARRAY_AT(sums->edges, struct tr_edge_sum, i));
    for (uint32_t i = 0; i < sums->marks->len; i++)
        put_mark(&out, &TR_ARRAY_AT(sums->marks, struct tr_mark_sum, i));
    for (uint32_t i = 0; i < sums->kernel->len; i++)
        put_kernel(&out, &TR_ARRAY_AT(sums->kernel, struct tr_kernel_count, i));
    return tr_columns_join(&out, sums->kernel->len ? SUMS_COLUMNS : KERNEL_THREAD);
}

/* Keys must rise, and each row takes a step, which bounds the memory that a chunk can claim. */
static void append_row(struct tr_columns_in *in, const struct tr_sums *sums, struct tr_array *rows,
                       const void *row, bool valid)
{
    if (valid && rows->len < sums->nsteps)
        tr_array_append(rows, row, 1);
    else
        in->malformed = true;
}

static void get_threads(struct tr_columns_in *in, struct tr_sums *sums)
{
    for (uint64_t lowest = 0; tr_columns_more(in, THREAD);) {
        struct tr_thread_sum sum = { .thread = tr_get_delta(in, THREAD, UINT32_MAX),
                                     .totals = { tr_get_number(in, LOGGED, UINT64_MAX),
                                                 tr_get_number(in, UNLOGGED, UINT64_MAX),
                                                 tr_get_number(in, REP_ITERATIONS, UINT64_MAX) } };
        bool any = sum.totals.logged || sum.totals.unlogged || sum.totals.rep_iterations;
        append_row(in, sums, sums->threads, &sum, any && sum.thread >= lowest);
        lowest = (uint64_t)sum.thread + 1;
    }
}

static uint32_t get_process(struct tr_columns_in *in, int column, uint32_t version)
{
    return version > 1 ? tr_get_delta(in, column, TR_MAX_PROCESSES) : 0;
}

static void get_blocks(struct tr_columns_in *in, struct tr_sums *sums, uint32_t version)
{
    for (uint64_t lowest = 0; tr_columns_more(in, BLOCK);) {
        struct tr_block_sum sum = { .process = get_process(in, BLOCK_PROCESS, version),
                                    .block = tr_get_delta(in, BLOCK, UINT32_MAX),
                                    .executions = tr_get_number(in, EXECUTIONS, sums->nsteps) };
        uint32_t stored = tr_get_number(in, TAKEN, sum.executions);
        uint64_t key = (uint64_t)sum.process << 32 | sum.block;
        sum.taken = stored ? sum.executions - stored + 1 : 0;
        append_row(in, sums, sums->blocks, &sum, sum.executions && key >= lowest);
        lowest = key + 1;
    }
}

static void get_edges(struct tr_columns_in *in, struct tr_sums *sums, uint32_t version)
{
    for (struct tr_edge_sum edge, last = { 0 }; tr_columns_more(in, FALLTHROUGH_FROM);
         last = edge) {
        edge.process = get_process(in, FALLTHROUGH_PROCESS, version);
        in->previous[FALLTHROUGH_TO] = edge.from =
            tr_get_delta(in, FALLTHROUGH_FROM, TR_MAX_BLOCKS);
        edge.to = tr_get_delta(in, FALLTHROUGH_TO, TR_MAX_BLOCKS);
        edge.count = tr_get_number(in, FALLTHROUGH_COUNT, sums->nsteps);
        bool rises = !last.count || compare_keys(&last, &edge, EDGE_KEY) < 0;
        append_row(in, sums, sums->edges, &edge, edge.count && rises);
    }
}

static uint32_t process_of_block(const struct tr_tables *tables, uint32_t block)
{
    return block < tables->blocks->len ? tr_block_at(tables, block)->process : 0;
}

/* In format 1 each block has one process, so the sums do not name it. */
static void add_processes(struct tr_sums *sums, const struct tr_tables *tables)
{
    for (uint32_t i = 0; i < sums->blocks->len; i++) {
        struct tr_block_sum *sum = &TR_ARRAY_AT(sums->blocks, struct tr_block_sum, i);
        sum->process = process_of_block(tables, sum->block);
    }
    for (uint32_t i = 0; i < sums->edges->len; i++) {
        struct tr_edge_sum *edge = &TR_ARRAY_AT(sums->edges, struct tr_edge_sum, i);
        edge->process = process_of_block(tables, edge->from);
    }
    if (tables->processes->len == 1)
        return;
    tr_array_sort_with(sums->blocks, compare_keys, (void *)2);
    tr_sums_sort(sums);
}

static void get_marks(struct tr_columns_in *in, struct tr_sums *sums)
{
    for (uint64_t lowest = 0; tr_columns_more(in, MARK);) {
        struct tr_mark_sum sum = { .mark = tr_get_delta(in, MARK, UINT32_MAX),
                                   .count = tr_get_number(in, MARK_COUNT, sums->nsteps) };
        append_row(in, sums, sums->marks, &sum, sum.count && sum.mark >= lowest);
        lowest = (uint64_t)sum.mark + 1;
    }
}

static void get_kernel(struct tr_columns_in *in, struct tr_sums *sums)
{
    for (uint64_t lowest = 0; tr_columns_more(in, KERNEL_THREAD);) {
        struct tr_kernel_count sum = { .thread = tr_get_delta(in, KERNEL_THREAD, TR_MAX_THREADS),
                                       .cause = tr_get_delta(in, KERNEL_CAUSE, TR_MAX_CAUSES),
                                       .ncalls = tr_get_number(in, KERNEL_CALLS, sums->nsteps),
                                       .ninsns = tr_get_number(in, KERNEL_INSNS, UINT64_MAX) };
        uint64_t key = (uint64_t)sum.thread << 32 | sum.cause;
        append_row(in, sums, sums->kernel, &sum, (sum.ncalls || sum.ninsns) && key >= lowest);
        lowest = key + 1;
    }
}

const char *tr_sums_decode(struct tr_sums *sums, const struct tr_bytes *payload, uint32_t version,
                           const struct tr_tables *tables)
{
    struct tr_columns_in in;
    tr_columns_split(&in, payload, version > 1 ? KERNEL_THREAD : BLOCK_PROCESS);
    bool has_kernel = version > 1 && in.malformed;
    if (has_kernel)
        tr_columns_split(&in, payload, SUMS_COLUMNS);
    uint64_t nsteps = tr_get_number(&in, HEAD, UINT64_MAX);
    if (nsteps > TR_MAX_CHUNK_STEPS)
        return "more steps in a chunk than the format's limit";
    sums->nsteps = nsteps;
    sums->first_instruction = tr_get_number(&in, HEAD, TR_MAX_TOTAL);
    sums->first_thread = (uint32_t)tr_get_number(&in, HEAD, UINT32_MAX) - 1;
    sums->empties_dictionary = version > 1 && tr_get_number(&in, HEAD, 1);
    tr_sums_empty(sums);
    get_threads(&in, sums);
    get_blocks(&in, sums, version);
    get_edges(&in, sums, version);
    get_marks(&in, sums);
    if (version == 1)
        add_processes(sums, tables);
    if (has_kernel)
        get_kernel(&in, sums);
    return nsteps && tr_columns_done(&in) ? NULL : "malformed sums";
}
