/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "step_buffer.h"

#include <string.h>

static struct tr_access_lists lists_of(struct tb_step_buffer *out)
{
    return (struct tr_access_lists){ out->descriptors, out->vaddrs, out->counts };
}

static void send_with_accesses(struct tb_step_buffer *out)
{
    uint32_t first[TB_STEP_BUFFER_STEPS + 1];
    first[0] = 0;
    for (size_t i = 0; i < out->nsteps; i++)
        first[i + 1] = first[i] + out->accesses_by_step[i];
    struct tr_access_lists lists = lists_of(out);
    tr_writer_steps_with_accesses(out->writer, out->steps, out->nsteps, &lists, first);
    memset(out->accesses_by_step, 0, out->nsteps * sizeof *out->accesses_by_step);
    out->naccesses = 0;
}

void tb_step_buffer_send(struct tb_step_buffer *out)
{
    if (out->has_accesses)
        send_with_accesses(out);
    else
        tr_writer_steps(out->writer, out->steps, out->nsteps);
    out->nsteps = 0;
}

static void settle_amount(struct tb_step_buffer *out, enum tr_step_kind kind, uint64_t *amount)
{
    while (*amount) {
        uint32_t part = MIN(*amount, TR_STEP_MAX_OPERAND);
        tb_step_buffer_append(out, tr_step_make(kind, part));
        *amount -= part;
    }
}

void tb_step_buffer_settle(struct tb_step_buffer *out)
{
    settle_amount(out, TR_STEP_GAP, &out->gap);
    settle_amount(out, TR_STEP_REPS, &out->reps);
}

static uint32_t count_staged(const struct tb_step_buffer *out, unsigned end)
{
    uint32_t n = 0;
    while (n < out->nstaged && out->staged[n].insn < end)
        n++;
    return n;
}

static void drop_staged(struct tb_step_buffer *out, uint32_t n)
{
    out->nstaged -= n;
    memmove(out->staged, out->staged + n, out->nstaged * sizeof *out->staged);
}

static void attach_staged(struct tb_step_buffer *out, unsigned start, unsigned end)
{
    struct tr_access_lists lists = lists_of(out);
    uint32_t n = count_staged(out, end);
    if (out->naccesses > TB_STEP_BUFFER_SEND_ACCESSES)
        tb_step_buffer_send(out);
    for (uint32_t i = 0; i < n; i++) {
        out->staged[i].insn -= start;
        tr_access_store(&lists, out->naccesses++, &out->staged[i]);
    }
    out->accesses_by_step[out->nsteps] = n;
    drop_staged(out, n);
}

void tb_step_buffer_put_block(struct tb_step_buffer *out, tr_step step, unsigned start,
                              unsigned end)
{
    if (out->gap | out->reps)
        tb_step_buffer_settle(out);
    if (out->nstaged)
        attach_staged(out, start, end);
    tb_step_buffer_append(out, step);
}

void tb_step_buffer_unstage(struct tb_step_buffer *out, unsigned end)
{
    if (out->nstaged)
        drop_staged(out, count_staged(out, end));
}
