/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Goes through each thread's steps backwards, so that a frame's end is known before what ran in it.
 * Frames and handlers that end are passed over, and in the others a loop's blocks are listed once.
 */
#include <stdlib.h>

#include "outliner.h"

/* What came between a block and its frame's next one. */
enum { CALL_ENDED = 1, GAP = 2, DIVERSION = 4 };

/* One block that its frame ran once, or a loop: a sequence of blocks that it ran nowhere else. */
struct passage {
    uint32_t first_distinct;
    uint32_t first_block; /* of a loop; else TR_NONE */
    tr_step last;
    unsigned sequel;
};

struct sweep {
    GArray *steps;
    uint64_t nending_frames;
    uint32_t nending_handlers;
    /* The frame that is being outlined, the latest first. */
    GArray *passages;
    GArray *distinct;   /* uint32_t: its distinct blocks */
    uint32_t *ordinals; /* by block: its index among those, plus 1, or 0 */
    unsigned sequel;    /* of the block that is still to come */
};

struct turn {
    uint32_t thread, start, end;
};

static void put(struct sweep *sweep, enum tr_step_kind kind, uint32_t operand)
{
    g_array_append_vals(sweep->steps, &(tr_step){ tr_step_make(kind, operand) }, 1);
}

static void put_sequel(struct sweep *sweep, unsigned sequel)
{
    if (sequel & DIVERSION)
        put(sweep, TR_STEP_DIVERT, 0);
    if (sequel & GAP)
        put(sweep, TR_STEP_GAP, 1);
    if (sequel & CALL_ENDED)
        put(sweep, TR_STEP_LEAVE, 1);
}

static int falling(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a < b) - (a > b);
}

static void put_passage(struct sweep *sweep, const struct passage *passage, uint32_t end)
{
    uint32_t *distinct = (uint32_t *)sweep->distinct->data, first = passage->first_distinct;
    put_sequel(sweep, passage->sequel);
    g_array_append_val(sweep->steps, passage->last);
    if (passage->first_block == TR_NONE)
        return;
    qsort(distinct + first, end - first, sizeof *distinct, falling);
    for (uint32_t i = first; i < end; i++)
        put(sweep, TR_STEP_AMONG, distinct[i]);
    put(sweep, TR_STEP_BLOCK, passage->first_block);
}

static void put_frame(struct sweep *sweep)
{
    const struct passage *passages = (const void *)sweep->passages->data;
    for (guint i = 0, n = sweep->passages->len; i < n; i++)
        put_passage(sweep, &passages[i],
                    i + 1 < n ? passages[i + 1].first_distinct : sweep->distinct->len);
    put_sequel(sweep, sweep->sequel);
    for (guint i = 0; i < sweep->distinct->len; i++)
        sweep->ordinals[g_array_index(sweep->distinct, uint32_t, i)] = 0;
    g_array_set_size(sweep->distinct, 0);
    g_array_set_size(sweep->passages, 0);
    sweep->sequel = 0;
}

/* At the start of the chunk, or of a stack. */
static void put_all(struct sweep *sweep)
{
    put_frame(sweep);
    if (sweep->nending_frames)
        put(sweep, TR_STEP_LEAVE, MIN(sweep->nending_frames, TR_STEP_MAX_OPERAND));
    sweep->nending_frames = 0;
    for (; sweep->nending_handlers; sweep->nending_handlers--)
        put(sweep, TR_STEP_SIGRETURN, 1);
}

static struct passage *earliest_passage(const struct sweep *sweep)
{
    return &g_array_index(sweep->passages, struct passage, sweep->passages->len - 1);
}

/* A block that comes again makes one loop of all that lies between. */
static void take_block(struct sweep *sweep, enum tr_step_kind kind, uint32_t block)
{
    if (sweep->ordinals[block]) {
        while (earliest_passage(sweep)->first_distinct >= sweep->ordinals[block])
            g_array_set_size(sweep->passages, sweep->passages->len - 1);
        earliest_passage(sweep)->first_block = block;
    } else {
        struct passage passage = { sweep->distinct->len, TR_NONE, tr_step_make(kind, block),
                                   sweep->sequel };
        g_array_append_val(sweep->passages, passage);
        sweep->ordinals[block] = g_array_append_val(sweep->distinct, block)->len;
    }
    sweep->sequel = 0;
}

static void take_push(struct sweep *sweep, tr_step step)
{
    bool ends = sweep->nending_frames;
    if (ends && --sweep->nending_frames)
        return;
    if (!ends)
        put_frame(sweep);
    if (tr_step_kind(step) == TR_STEP_BLOCK_CALL) {
        sweep->sequel |= ends * CALL_ENDED;
        take_block(sweep, TR_STEP_BLOCK_CALL, tr_step_operand(step));
    } else if (ends) {
        sweep->sequel |= DIVERSION;
    } else {
        put(sweep, TR_STEP_ENTER, 0);
    }
}

static void take_within_frame(struct sweep *sweep, enum tr_step_kind kind, uint32_t operand)
{
    if (kind <= TR_STEP_BLOCK_TAKEN)
        take_block(sweep, TR_STEP_BLOCK, operand);
    else if (kind == TR_STEP_GAP && operand)
        sweep->sequel |= GAP;
    else if (kind == TR_STEP_DIVERT ||
             ((kind == TR_STEP_SIGRETURN || kind == TR_STEP_LEAVE) && !operand))
        sweep->sequel |= DIVERSION;
}

static void take(struct sweep *sweep, tr_step step)
{
    enum tr_step_kind kind = tr_step_kind(step);
    if (sweep->nending_handlers) {
        sweep->nending_handlers += (kind == TR_STEP_SIGRETURN) - (kind == TR_STEP_SIGNAL);
        return;
    }
    if (!sweep->nending_frames)
        take_within_frame(sweep, kind, tr_step_operand(step));
    if (kind == TR_STEP_BLOCK_CALL || kind == TR_STEP_ENTER) {
        take_push(sweep, step);
    } else if (kind == TR_STEP_BLOCK_RETURN || kind == TR_STEP_LEAVE) {
        sweep->nending_frames += kind == TR_STEP_LEAVE ? tr_step_operand(step) : 1;
    } else if (kind == TR_STEP_SIGRETURN) {
        sweep->nending_handlers = 1;
    } else if (kind == TR_STEP_SIGNAL) {
        put_all(sweep);
        put(sweep, TR_STEP_SIGNAL, 0);
    }
}

/* These two do what take() does with most steps, and return the end of those that are left. */
static const tr_step *pass_ending_frames(struct sweep *sweep, const tr_step *start,
                                         const tr_step *end)
{
    uint64_t nframes = sweep->nending_frames;
    for (; end > start && tr_step_kind(end[-1]) <= TR_STEP_REPS; end--) {
        enum tr_step_kind kind = tr_step_kind(end[-1]);
        uint64_t before = nframes + (kind == TR_STEP_BLOCK_RETURN) - (kind == TR_STEP_BLOCK_CALL);
        if (!before)
            break;
        nframes = before;
    }
    sweep->nending_frames = nframes;
    return end;
}

static const tr_step *pass_loop(struct sweep *sweep, const tr_step *start, const tr_step *end)
{
    const tr_step *at = end;
    uint32_t first_distinct = earliest_passage(sweep)->first_distinct;
    while (at > start && tr_step_kind(at[-1]) <= TR_STEP_BLOCK_TAKEN &&
           sweep->ordinals[tr_step_operand(at[-1])] > first_distinct)
        at--;
    if (at < end)
        take_block(sweep, TR_STEP_BLOCK, tr_step_operand(*at));
    return at;
}

/* Returns false at an execve, before which nothing matters. */
static bool take_turn(struct sweep *sweep, const tr_step *start, const tr_step *end)
{
    while (end > start) {
        if (tr_step_kind(*--end) == TR_STEP_EXEC)
            return false;
        take(sweep, *end);
        if (sweep->nending_handlers)
            continue;
        if (sweep->nending_frames)
            end = pass_ending_frames(sweep, start, end);
        else if (sweep->passages->len)
            end = pass_loop(sweep, start, end);
    }
    return true;
}

static int by_thread(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;
    return a->thread != b->thread ? -falling(&a->thread, &b->thread)
                                  : -falling(&a->start, &b->start);
}

static GArray *find_turns(const struct tr_chunk_steps *chunk)
{
    GArray *turns = g_array_new(FALSE, FALSE, sizeof(struct turn));
    bool is_alone = chunk->tables->threads->len == 1;
    struct turn turn = { is_alone ? 0 : chunk->first_thread, 0, is_alone ? chunk->nsteps : 0 };
    for (; turn.end < chunk->nsteps; turn.end++) {
        if (tr_step_kind(chunk->steps[turn.end]) != TR_STEP_THREAD)
            continue;
        if (turn.end)
            g_array_append_val(turns, turn);
        turn.thread = tr_step_operand(chunk->steps[turn.end]);
        turn.start = turn.end;
    }
    g_array_sort(g_array_append_val(turns, turn), by_thread);
    return turns;
}

/* Takes the last thread's turns off the list. */
static void outline_thread(struct sweep *sweep, const tr_step *steps, GArray *turns)
{
    const struct turn *all = (const void *)turns->data;
    guint nleft = turns->len;
    uint32_t thread = all[nleft - 1].thread;
    bool goes_on = true;
    for (; nleft && all[nleft - 1].thread == thread; nleft--)
        goes_on =
            goes_on && take_turn(sweep, steps + all[nleft - 1].start, steps + all[nleft - 1].end);
    g_array_set_size(turns, nleft);
    put_all(sweep);
    if (!goes_on)
        put(sweep, TR_STEP_EXEC, 0);
    put(sweep, TR_STEP_THREAD, thread);
}

static void reverse(tr_step *steps, size_t nsteps)
{
    for (size_t i = 0; i < nsteps / 2; i++) {
        tr_step step = steps[i];
        steps[i] = steps[nsteps - 1 - i];
        steps[nsteps - 1 - i] = step;
    }
}

void tr_outline_frames(const struct tr_chunk_steps *chunk, GArray *steps)
{
    g_autoptr(GArray) turns = find_turns(chunk);
    g_autoptr(GArray) passages = g_array_new(FALSE, FALSE, sizeof(struct passage));
    g_autoptr(GArray) distinct = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree uint32_t *ordinals = g_new0(uint32_t, chunk->tables->blocks->len);
    struct sweep sweep = { .steps = g_array_set_size(steps, 0),
                           .passages = passages,
                           .distinct = distinct,
                           .ordinals = ordinals };
    while (turns->len)
        outline_thread(&sweep, chunk->steps, turns);
    reverse((tr_step *)steps->data, steps->len);
}
