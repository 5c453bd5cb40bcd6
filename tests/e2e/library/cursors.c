/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cursors TRACE: threads each read a share of one trace, and its sums. Prints what they add up to.
 */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "libtrace/include/trfilter.h"

#define NTHREADS 4

static struct tr_trace *trace;

static struct share {
    pthread_t thread;
    uint64_t first, count;
    uint64_t nread, nsummed;
    struct tr_batch_step steps[TR_MIN_CAPACITY];
} shares[NTHREADS];

static void add_block(const struct tr_block_sum *sum, void *share)
{
    ((struct share *)share)->nsummed +=
        (uint64_t)sum->executions * tr_block_at(tr_trace_tables(trace), sum->block)->length;
}

static void *read_share(void *data)
{
    struct share *share = data;
    struct tr_batch batch = { .steps = TR_BUFFER(share->steps) };
    struct tr_error error;
    struct tr_cursor *cursor = tr_cursor_new(trace, 0, TR_MODE_USER, 0, &error);
    int status = cursor && tr_cursor_seek(cursor, share->first, share->count, &error) ? 1 : -1;
    while (status > 0 && (status = tr_cursor_read(cursor, &batch, sizeof batch, &error)) > 0)
        for (size_t i = 0; i < batch.steps.count; i++)
            share->nread += share->steps[i].count;
    if (status < 0 || !tr_trace_visit_sums(trace, 0, add_block, NULL, share, &error))
        errx(1, "%s", error.text);
    tr_cursor_free(cursor);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2 || !(trace = tr_trace_open(argv[1], 0, 0, NULL)))
        errx(1, "expected a trace");
    struct tr_totals totals = tr_tally_totals(tr_trace_tally(trace));
    for (int i = 0; i < NTHREADS; i++) {
        shares[i].count = (totals.logged + totals.unlogged) / NTHREADS + 1;
        shares[i].first = i * shares[i].count;
        if (pthread_create(&shares[i].thread, NULL, read_share, &shares[i]))
            errx(1, "cannot start a thread");
    }
    uint64_t nread = 0, nsummed = 0;
    for (int i = 0; i < NTHREADS; i++) {
        pthread_join(shares[i].thread, NULL);
        nread += shares[i].nread;
        nsummed += shares[i].nsummed;
    }
    printf("%" PRIu64 " %" PRIu64 "\n", nread, nsummed / NTHREADS);
    tr_trace_free(trace);
    return 0;
}
