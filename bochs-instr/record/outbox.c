/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "outbox.h"

#include <string.h>

static void remove_accesses(struct tr_outbox *out, uint32_t first, uint32_t end)
{
    memmove(out->accesses + first, out->accesses + end,
            (out->naccesses - end) * sizeof *out->accesses);
    out->naccesses -= end - first;
}

static void send_with_accesses(struct tr_outbox *out)
{
    uint32_t first[TR_OUTBOX_STEPS + 1];
    first[0] = 0;
    for (size_t i = 0; i < out->nsteps; i++)
        first[i + 1] = first[i] + out->accesses_by_step[i];
    tr_writer_steps_with_accesses(out->writer, out->steps, out->nsteps, out->accesses, first);
    memset(out->accesses_by_step, 0, out->nsteps * sizeof *out->accesses_by_step);
    remove_accesses(out, 0, out->first_staged);
    out->first_staged = 0;
}

void tr_outbox_send(struct tr_outbox *out)
{
    if (out->has_accesses)
        send_with_accesses(out);
    else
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

static uint32_t end_of_staged(const struct tr_outbox *out, unsigned end)
{
    uint32_t i = out->first_staged;
    while (i < out->naccesses && out->accesses[i].insn < end)
        i++;
    return i;
}

void tr_outbox_put_run(struct tr_outbox *out, tr_step step, unsigned start, unsigned end)
{
    if (out->gap | out->reps)
        tr_outbox_settle(out);
    for (uint32_t limit = end_of_staged(out, end); out->first_staged < limit; out->first_staged++) {
        out->accesses[out->first_staged].insn -= start;
        out->accesses_by_step[out->nsteps]++;
    }
    tr_outbox_append(out, step);
}

void tr_outbox_unstage(struct tr_outbox *out, unsigned end)
{
    if (out->first_staged < out->naccesses)
        remove_accesses(out, out->first_staged, end_of_staged(out, end));
}
