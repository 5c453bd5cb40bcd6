/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* read_all TRACE [accesses]: looks at every row that libtrfilter gives, and prints how many. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <trfilter.h>

int main(int argc, char **argv)
{
    static struct tr_batch_insn insns[512];
    static struct tr_batch_access accesses[512];
    struct tr_batch batch = { .insns = TR_BUFFER(insns) };
    if (argc > 2)
        batch.accesses = (struct tr_buffer)TR_BUFFER(accesses);
    unsigned flags = argc > 2 ? TR_CURSOR_ACCESSES : 0;

    struct tr_error error = { .text = "usage: read_all TRACE [accesses]" };
    struct tr_trace *trace = argc > 1 ? tr_trace_open(argv[1], 0, 0, &error) : NULL;
    struct tr_cursor *cursor =
        trace ? tr_cursor_new(trace, TR_NONE, TR_MODE_USER, flags, &error) : NULL;
    uint64_t ninsns = 0, ntaken = 0, addresses = 0;
    int status = -1;
    while (cursor && (status = tr_cursor_read(cursor, &batch, sizeof batch, &error)) > 0) {
        ninsns += batch.insns.count;
        for (size_t i = 0; i < batch.insns.count; i++)
            ntaken += insns[i].taken;
        for (size_t i = 0; i < batch.accesses.count; i++)
            addresses += accesses[i].address;
    }
    if (status < 0)
        errx(1, "%s", error.text);
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", ninsns, ntaken, addresses);
    return 0;
}
