/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps on their way to the writer. Unlogged instructions and REP iterations add up here until
 * some other step needs to follow them. */
#ifndef TR_OUTBOX_H
#define TR_OUTBOX_H

#include <glib.h>

#include "bochs-instr/trace/writer.h"

#define TR_OUTBOX_STEPS 4096
#define TR_OUTBOX_ACCESSES 8192 /* and as many again, which one piece cannot fill */

struct tr_outbox {
    struct tr_writer *writer;
    uint64_t gap, reps;
    size_t nsteps;
    tr_step steps[TR_OUTBOX_STEPS];

    /* The accesses of `steps` come first. The rest are staged: they are the running piece's, and
     * their `insn` is a place in that. */
    bool has_accesses;
    uint32_t first_staged, naccesses;
    uint16_t accesses_by_step[TR_OUTBOX_STEPS];
    struct tr_access accesses[2 * TR_OUTBOX_ACCESSES];
};

void tr_outbox_send(struct tr_outbox *out);
/* Turns `gap` and `reps` into steps. */
void tr_outbox_settle(struct tr_outbox *out);
/* A run step, with the staged accesses of the piece's instructions from `start` up to `end`. */
void tr_outbox_put_run(struct tr_outbox *out, tr_step step, unsigned start, unsigned end);
/* Forgets those of the instructions before `end`. */
void tr_outbox_unstage(struct tr_outbox *out, unsigned end);

static inline void tr_outbox_append(struct tr_outbox *out, tr_step step)
{
    out->steps[out->nsteps++] = step;
    if (G_UNLIKELY(out->nsteps == G_N_ELEMENTS(out->steps)))
        tr_outbox_send(out);
}

static inline void tr_outbox_put(struct tr_outbox *out, enum tr_step_kind kind, uint32_t operand)
{
    if (out->gap | out->reps)
        tr_outbox_settle(out);
    tr_outbox_append(out, tr_step_make(kind, operand));
}

#endif
