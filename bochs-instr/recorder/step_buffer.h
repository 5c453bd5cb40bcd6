/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Steps on their way to the writer. Unlogged instructions and REP iterations add up here until
 * some other step needs to follow them. */
#ifndef BOCHS_INSTR_RECORDER_STEP_BUFFER_H
#define BOCHS_INSTR_RECORDER_STEP_BUFFER_H

#include <glib.h>

#include "libtrace/write/writer.h"

#define TB_STEP_BUFFER_STEPS 4096
#define TB_STEP_BUFFER_MAX_STAGED 16384  /* more than one superblock can make */
#define TB_STEP_BUFFER_SEND_ACCESSES 256 /* so few that they stay in the L1 cache */
#define TB_STEP_BUFFER_ACCESSES (2 * TB_STEP_BUFFER_SEND_ACCESSES + TB_STEP_BUFFER_MAX_STAGED)

struct tb_step_buffer {
    struct tr_writer *writer;
    uint64_t gap, reps;
    size_t nsteps;
    tr_step steps[TB_STEP_BUFFER_STEPS];

    /* The accesses of `steps`, as in struct tr_access_lists. */
    bool has_accesses;
    uint32_t naccesses;
    uint16_t accesses_by_step[TB_STEP_BUFFER_STEPS];
    uint32_t descriptors[TB_STEP_BUFFER_ACCESSES];
    uint64_t vaddrs[TB_STEP_BUFFER_ACCESSES], counts[TB_STEP_BUFFER_ACCESSES];

    /* Those of the running superblock. Their `insn` is an index into it. */
    uint32_t nstaged;
    struct tr_access staged[TB_STEP_BUFFER_MAX_STAGED];
};

/* Call it before defining a row, or the buffer's size would decide which chunk the row is in. */
void tb_step_buffer_send(struct tb_step_buffer *out);
/* Turns `gap` and `reps` into steps. */
void tb_step_buffer_settle(struct tb_step_buffer *out);
/* A block's step, with the staged accesses of the superblock's instructions `start` up to `end`. */
void tb_step_buffer_put_block(struct tb_step_buffer *out, tr_step step, unsigned start,
                              unsigned end);
/* Forgets those of the instructions before `end`. */
void tb_step_buffer_unstage(struct tb_step_buffer *out, unsigned end);

static inline void tb_step_buffer_append(struct tb_step_buffer *out, tr_step step)
{
    out->steps[out->nsteps++] = step;
    if (G_UNLIKELY(out->nsteps == G_N_ELEMENTS(out->steps)))
        tb_step_buffer_send(out);
}

/* `buffer` is untyped so that this is a tb_put_step. */
static inline void tb_step_buffer_put(void *buffer, tr_step step)
{
    struct tb_step_buffer *out = buffer;
    if (out->gap | out->reps)
        tb_step_buffer_settle(out);
    tb_step_buffer_append(out, step);
}

#endif
