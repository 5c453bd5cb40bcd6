/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gshare TRACE: predicts the conditional branches of a trace's first process. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <trfilter.h>

#define NCOUNTERS (1 << 14)

int main(int argc, char **argv)
{
    static struct tr_batch_insn insns[1024];
    static uint8_t counters[NCOUNTERS]; /* 0 and 1 predict not taken, 2 and 3 taken */
    uint64_t history = 0, nbranches = 0, nmissed = 0;
    memset(counters, 1, sizeof counters);

    struct tr_error error = { .text = "usage: gshare TRACE" };
    struct tr_trace *trace = argc == 2 ? tr_trace_open(argv[1], 0, 0, &error) : NULL;
    struct tr_cursor *cursor = trace ? tr_cursor_new(trace, 0, TR_MODE_USER, 0, &error) : NULL;
    struct tr_batch batch = { .insns = TR_BUFFER(insns) };
    int status = -1;
    while (cursor && (status = tr_cursor_read(cursor, &batch, sizeof batch, &error)) > 0) {
        for (const struct tr_batch_insn *insn = insns; insn < insns + batch.insns.count; insn++) {
            if (insn->kind != TR_INSN_BRANCH)
                continue;
            uint8_t *counter = &counters[(insn->address ^ history) % NCOUNTERS];
            nbranches++;
            nmissed += (*counter >= 2) != insn->taken;
            *counter += insn->taken ? *counter < 3 : -(*counter > 0);
            history = history << 1 | insn->taken;
        }
    }
    tr_cursor_free(cursor);
    tr_trace_free(trace);

    if (status < 0)
        fprintf(stderr, "gshare: offset %" PRIu64 ": %s\n", error.offset, error.text);
    else
        printf("%" PRIu64 " branches, %" PRIu64 " mispredicted\n", nbranches, nmissed);
    return status < 0;
}
