/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The target of an indirect branch is the start of the next block. So a batch ends just before a
 * block or a gap, once that has been looked at, and keeps room for the other steps that come first.
 */
#include "filler.h"

#include "whole_blocks.h"

#define SPARE_NROWS 64

/* The instructions of one block or gap that go into a batch. */
struct part {
    uint32_t first, end;
    uint32_t first_access, end_access;
};

static inline size_t room_in(const struct tr_buffer *buffer)
{
    return buffer->rows ? buffer->capacity - buffer->count : SIZE_MAX;
}

static inline void *row_at(const struct tr_buffer *buffer, size_t index)
{
    return (char *)buffer->rows + index * buffer->row_nbytes;
}

/* With the padding, where a later release may put members. */
#define NEW_ROW(buffer, type) ((type *)memset(row_at(buffer, (buffer)->count++), 0, sizeof(type)))

static void put_insns(struct tr_filler *f, struct tr_buffer *buffer, const uint32_t *insns,
                      struct part part, bool ends_taken)
{
    for (uint32_t i = part.first; i < part.end; i++)
        tr_put_insn(row_at(buffer, buffer->count++), f->templates, insns[i],
                    tr_origin_of(*f->at + i, f->thread));
    struct tr_batch_insn *last = row_at(buffer, buffer->count - 1);
    last->taken |= ends_taken;
    f->open_target = last->taken ? &last->target : NULL;
}

/* After the part's instructions, if there is a buffer for those. */
static void put_accesses(const struct tr_filler *f, struct tr_batch *batch, const uint32_t *insns,
                         struct part part)
{
    for (uint32_t i = part.first_access; i < part.end_access; i++) {
        const struct tr_access access = f->steps.accesses[i];
        struct tr_batch_access *row = row_at(&batch->accesses, batch->accesses.count++);
        tr_origin origin = tr_origin_of(*f->at + access.insn, f->thread);
        tr_put_access(row, &access, tr_origin_with(origin, insns[access.insn]));
        if (f->steps.pages)
            row->physical = tr_page_map_paddr(f->steps.pages, access.vaddr);
        if (batch->insns.rows) {
            size_t index = batch->insns.count - part.end + access.insn;
            ((struct tr_batch_insn *)row_at(&batch->insns, index))->naccesses++;
        }
    }
}

static struct tr_batch_step *put_step(const struct tr_filler *f, struct tr_buffer *buffer,
                                      tr_step step)
{
    struct tr_batch_step *row = NEW_ROW(buffer, struct tr_batch_step);
    row->number = *f->at;
    row->thread = f->thread;
    row->operand = tr_step_operand(step);
    row->kind = tr_step_kind(step);
    row->mode = f->mode;
    if (row->kind == TR_STEP_KERNEL) {
        struct tr_kernel_step work = tr_kernel_step_of(step);
        row->operand = work.cause;
        row->kernel_count = work.ninsns;
        row->starts_cause = work.is_call;
    }
    return row;
}

static void put_part(const struct tr_filler *f, struct tr_buffer *buffer, tr_step step,
                     struct part part)
{
    struct tr_batch_step *row = put_step(f, buffer, step);
    row->number += part.first;
    row->count = part.end - part.first;
    if (!tr_step_is_block(step)) {
        row->operand = row->count;
        return;
    }
    const struct tr_block *block = tr_block_at(f->tables, row->operand);
    const struct tr_insn *insn =
        tr_insn_at(f->tables, tr_block_insns(f->tables, block)[part.first]);
    row->address = insn->vaddr;
    row->offset = part.first;
    row->kind = part.end == block->length ? row->kind : TR_STEP_BLOCK;
}

static void put_mark(struct tr_filler *f, struct tr_buffer *buffer, uint32_t mark)
{
    const struct tr_mark_operand *operand = &f->steps.operands[f->next];
    struct tr_batch_mark *row = NEW_ROW(buffer, struct tr_batch_mark);
    row->number = *f->at;
    row->value = operand->number;
    row->thread = f->thread;
    row->mark = mark;
    row->text_status = operand->text_status;
    /* A batch may outlast the chunk that holds the text. */
    if (operand->text) {
        row->text = tr_duplicate(operand->text, strlen(operand->text) + 1);
        TR_ARRAY_PUSH(f->texts, row->text);
    }
}

/* Finds the part's accesses. If they do not fit, it is cut before an instruction whose do not. */
static inline void fit_accesses(const struct tr_filler *f, size_t room, struct part *part)
{
    const struct tr_access *accesses = f->steps.accesses;
    uint32_t first = f->steps.first_access[f->next], end = f->steps.first_access[f->next + 1];
    while (TR_UNLIKELY(part->first) && first < end && accesses[first].insn < part->first)
        first++;
    if (TR_UNLIKELY(end - first > room))
        part->end = MIN(part->end, accesses[first + room].insn);
    while (end > first && TR_UNLIKELY(accesses[end - 1].insn >= part->end))
        end--;
    part->first_access = first;
    part->end_access = end;
}

/* Of a step that retires `length` instructions. False if the batch is full first. */
static inline bool show_retired(struct tr_filler *f, struct tr_batch *batch, tr_step step,
                                const uint32_t *insns, uint32_t length, struct part part)
{
    uint32_t end = part.end;
    if (room_in(&batch->insns) < TR_BLOCK_MAX_LENGTH || room_in(&batch->marks) < SPARE_NROWS ||
        room_in(&batch->steps) < SPARE_NROWS)
        return false;
    if (batch->accesses.rows)
        fit_accesses(f, room_in(&batch->accesses), &part);
    if (TR_UNLIKELY(part.end < end && batch->accesses.count))
        return false;
    if (batch->steps.rows)
        put_part(f, &batch->steps, step, part);
    if (insns && batch->insns.rows)
        put_insns(f, &batch->insns, insns, part,
                  tr_step_kind(step) == TR_STEP_BLOCK_TAKEN && part.end == length);
    if (insns)
        put_accesses(f, batch, insns, part);
    f->ntaken = part.end < end ? part.end : 0;
    return !f->ntaken;
}

/* Each of these takes a step, and returns false if the batch ends before it is done with. */
static inline bool take_retiring(struct tr_filler *f, struct tr_batch *batch, tr_step step)
{
    const uint32_t *insns = NULL;
    uint32_t length = tr_step_operand(step);
    if (TR_LIKELY(tr_step_is_block(step))) {
        const struct tr_block *block = tr_block_at(f->tables, tr_step_operand(step));
        insns = tr_block_insns(f->tables, block);
        length = block->length;
        if (f->open_target)
            *f->open_target = tr_insn_at(f->tables, *insns)->vaddr;
    }
    f->open_target = NULL;
    uint64_t at = *f->at;
    struct part part = { f->ntaken, .end = length };
    if (TR_UNLIKELY(at < f->first))
        part.first = MAX(part.first, MIN(f->first - at, length));
    if (TR_UNLIKELY(at + length > f->end))
        part.end = f->end - MIN(at, f->end);
    if (TR_UNLIKELY(at >= f->end) && f->process != TR_NONE)
        return false;
    if (f->shows && part.first < part.end && !show_retired(f, batch, step, insns, length, part))
        return false;
    *f->at = at + length;
    return true;
}

static bool take_other(struct tr_filler *f, struct tr_batch *batch, tr_step step)
{
    enum tr_step_kind kind = tr_step_kind(step);
    if (kind == TR_STEP_SIGNAL || kind == TR_STEP_SIGRETURN || kind == TR_STEP_DIVERT ||
        kind == TR_STEP_EXEC)
        f->open_target = NULL;
    if (!f->shows || *f->at < f->first || *f->at >= f->end)
        return true;
    if (!room_in(&batch->marks) || !room_in(&batch->steps))
        return false;
    if (batch->steps.rows)
        put_step(f, &batch->steps, step);
    if (batch->marks.rows && kind == TR_STEP_MARK)
        put_mark(f, &batch->marks, tr_step_operand(step));
    return true;
}

static void change_thread(struct tr_filler *f, tr_step step)
{
    uint32_t lane = tr_step_operand(step), thread = tr_lane_thread(lane);
    uint32_t process = tr_lane_process(f->tables, lane);
    enum tr_mode mode = tr_lane_is_kernel(lane) ? TR_MODE_KERNEL : TR_MODE_USER;
    f->at = NULL;
    if ((f->process != TR_NONE && process != f->process) ||
        (mode == TR_MODE_KERNEL && f->modes == TR_MODE_USER))
        return;
    if (thread != f->thread || mode != f->mode)
        f->open_target = NULL;
    f->at = &f->retired[process];
    f->thread = thread;
    f->mode = mode;
    f->shows = f->modes & mode;
}

void tr_filler_rewind(struct tr_filler *f)
{
    memset(f->retired, 0, f->tables->processes->len * sizeof *f->retired);
    f->next = f->steps.nsteps = f->ntaken = 0;
    f->at = NULL;
}

void tr_filler_start_batch(struct tr_filler *f)
{
    if (!f->texts)
        f->texts = TR_ARRAY_NEW(char *);
    while (f->texts->len)
        tr_free(TR_ARRAY_AT(f->texts, char *, --f->texts->len));
    f->open_target = NULL;
}

bool tr_filler_fill(struct tr_filler *f, struct tr_batch *batch)
{
    if (batch->insns.rows && !f->templates)
        f->templates = tr_templates_new(f->tables);
    for (; f->next < f->steps.nsteps; f->next++) {
        if (room_in(&batch->marks) >= SPARE_NROWS)
            tr_take_whole_blocks(f, batch);
        if (f->next == f->steps.nsteps)
            break;
        tr_step step = f->steps.steps[f->next];
        if (TR_UNLIKELY(tr_step_kind(step) == TR_STEP_THREAD))
            change_thread(f, step);
        else if (f->at && !(tr_step_kind(step) <= TR_STEP_GAP ? take_retiring(f, batch, step)
                                                              : take_other(f, batch, step)))
            return false;
    }
    return true;
}
