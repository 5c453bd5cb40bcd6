/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stores set the pace here, and no branch depends on how the program's branches went. */
#include "whole_blocks.h"

#define MAX_ACCESSES 256 /* at a time, so that their instructions' rows are still in the cache */

/* Consecutive blocks. */
struct run {
    struct tr_batch_insn *rows;
    size_t max_ninsns, max_naccesses;
    /* By access: for a block's first, where the block starts in `rows`. Else 0. */
    uint32_t *starts;
};

/* Returns how many instructions. */
static inline __attribute__((always_inline)) size_t put_insns(struct tr_filler *f, struct run run,
                                                              bool with_accesses)
{
    const struct tr_block *blocks = tr_block_at(f->tables, 0);
    const uint32_t *block_insns = (const void *)f->tables->block_insns->data;
    const struct tr_template *templates = f->templates;
    const tr_step *steps = f->steps.steps + f->next;
    const uint32_t *first = with_accesses ? f->steps.first_access + f->next : NULL;
    const uint32_t first_access = with_accesses ? *first : 0;
    const size_t nsteps = f->steps.nsteps - f->next;
    tr_origin origin = tr_origin_of(*f->at, f->thread);
    struct tr_batch_insn *row = run.rows;
    uint64_t unwanted, *open_target = f->open_target ? f->open_target : &unwanted;
    size_t i = 0, ninsns = 0;
    for (; i < nsteps && tr_step_is_block(steps[i]); i++) {
        const struct tr_block block = blocks[tr_step_operand(steps[i])];
        if (ninsns + block.length > run.max_ninsns ||
            (with_accesses && first[i + 1] - first_access > run.max_naccesses))
            break;
        if (with_accesses)
            run.starts[first[i] - first_access] = ninsns;
        const uint32_t *insn = block_insns + block.first, *end = insn + block.length;
        memcpy(open_target, templates[*insn].head, sizeof *open_target);
        do {
            tr_put_insn(row++, templates, *insn, origin);
            origin = tr_origin_after(origin, 1);
        } while (++insn < end);
        bool taken = row[-1].taken |= tr_step_kind(steps[i]) == TR_STEP_BLOCK_TAKEN;
        uint64_t *const places[] = { &unwanted, &row[-1].target };
        open_target = places[taken];
        ninsns += block.length;
    }
    f->next += i;
    f->open_target = open_target == &unwanted ? NULL : open_target;
    return ninsns;
}

static size_t put_insns_alone(struct tr_filler *f, struct run run)
{
    return put_insns(f, run, false);
}

/* One loop takes all the accesses, as one for each block would often have its end mispredicted. */
static size_t put_both(struct tr_filler *f, struct run run, struct tr_buffer *buffer)
{
    uint32_t starts[MAX_ACCESSES + 1] = { 0 }, first = f->steps.first_access[f->next];
    run.starts = starts;
    run.max_naccesses = MIN(buffer->capacity - buffer->count, MAX_ACCESSES);
    const size_t ninsns = put_insns(f, run, true);
    const size_t naccesses = f->steps.first_access[f->next] - first;
    const struct tr_access *accesses = f->steps.accesses + first;
    struct tr_batch_access *rows = (struct tr_batch_access *)buffer->rows + buffer->count;
    for (size_t i = 0, start = 0; i < naccesses; i++) {
        start = MAX(start, starts[i]);
        struct tr_batch_insn *insn = &run.rows[start + accesses[i].insn];
        insn->naccesses++;
        tr_put_access(&rows[i], &accesses[i], tr_origin_of_row(insn));
    }
    buffer->count += naccesses;
    return ninsns;
}

static bool applies(const struct tr_filler *f, const struct tr_batch *batch)
{
    return f->next < f->steps.nsteps && tr_step_is_block(f->steps.steps[f->next]) && f->at &&
           f->shows && !f->ntaken && *f->at >= f->first && *f->at < f->end && !batch->steps.rows &&
           batch->insns.rows && batch->insns.row_nbytes == sizeof(struct tr_batch_insn) &&
           (!batch->accesses.rows ||
            (batch->accesses.row_nbytes == sizeof(struct tr_batch_access) && !f->steps.pages));
}

void tr_take_whole_blocks(struct tr_filler *f, struct tr_batch *batch)
{
    struct tr_buffer *insns = &batch->insns;
    for (size_t ninsns = 1; ninsns && applies(f, batch);) {
        struct run run = { (struct tr_batch_insn *)insns->rows + insns->count,
                           .max_ninsns = MIN(insns->capacity - insns->count, f->end - *f->at) };
        ninsns =
            batch->accesses.rows ? put_both(f, run, &batch->accesses) : put_insns_alone(f, run);
        insns->count += ninsns;
        *f->at += ninsns;
    }
}
