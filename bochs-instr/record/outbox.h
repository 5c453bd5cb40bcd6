/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps on their way to the writer. Unlogged instructions and REP iterations add up here until
 * some other step needs to follow them. */
#ifndef TR_OUTBOX_H
#define TR_OUTBOX_H

#include <glib.h>

#include "bochs-instr/trace/writer.h"

struct tr_outbox {
    struct tr_writer *writer;
    uint64_t gap, reps;
    size_t nsteps;
    tr_step steps[2048];
};

void tr_outbox_send(struct tr_outbox *out);
/* Turns `gap` and `reps` into steps. */
void tr_outbox_settle(struct tr_outbox *out);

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
