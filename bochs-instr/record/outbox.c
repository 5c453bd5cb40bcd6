/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "outbox.h"

void tr_outbox_send(struct tr_outbox *out)
{
    tr_writer_steps(out->writer, out->steps, out->nsteps);
    out->nsteps = 0;
}

static void settle_amount(struct tr_outbox *out, enum tr_step_kind kind, uint64_t *amount)
{
    while (*amount) {
        uint32_t part = MIN(*amount, TR_STEP_MAX_OPERAND);
        tr_outbox_append(out, tr_step_make(kind, part));
        *amount -= part;
    }
}

void tr_outbox_settle(struct tr_outbox *out)
{
    settle_amount(out, TR_STEP_GAP, &out->gap);
    settle_amount(out, TR_STEP_REPS, &out->reps);
}
