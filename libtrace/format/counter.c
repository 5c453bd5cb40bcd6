/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Each thread's paths are counted first, and then each distinct path's steps are summed once. A
 * path's context gives the fall-through edge into it, except just after a lone step.
 */
#include "counter.h"

#include "format.h"

#define PREFETCH_NPATHS 8

struct block_state {
    uint32_t executions, taken;
    uint32_t edge_to, edge_count; /* its first fall-through edge */
};

struct thread_state {
    uint32_t open_block; /* that falls through to the thread's next, or TR_NONE */
    /* uint32_t, or NULL: the open block that each handler set aside, innermost last */
    struct tr_array *interrupted;
};

/* Paths that one thread ran with no lone step between. */
struct turn {
    uint32_t process, thread;
    uint32_t first, end; /* items */
};

struct tr_counter {
    const struct tr_paths *paths;
    const struct tr_tables *tables;
    uint32_t thread;
    uint32_t nhandlers; /* the length of all `interrupted` lists together */
    uint64_t ninstructions;
    struct tr_array *threads; /* struct thread_state, by tr_lane_index() */

    /* For the chunk in hand. Between chunks all are zero or empty. */
    struct tr_array *turns;
    struct tr_array *path_counts, *counted_paths; /* uint32_t: by path, and those that are not 0 */
    struct tr_array *blocks, *counted_blocks; /* struct block_state, and a bit for each that ran */
    struct tr_array *counted_words; /* uint32_t: the words of `counted_blocks` that are not 0 */
    struct tr_array *mark_counts;   /* uint32_t, by mark */
    uint32_t kernel_rows[TR_MAX_CAUSES]; /* by cause: the thread's row in the sums, plus 1 */
    struct tr_sums *sums;
    uint64_t nsteps;
};

struct tr_counter *tr_counter_new(const struct tr_paths *paths)
{
    struct tr_counter c = { .paths = paths,
                            .tables = paths->tables,
                            .thread = TR_NONE,
                            .threads = TR_ARRAY_NEW(struct thread_state),
                            .turns = TR_ARRAY_NEW(struct turn),
                            .path_counts = TR_ARRAY_NEW_ZEROED(uint32_t),
                            .counted_paths = TR_ARRAY_NEW(uint32_t),
                            .blocks = TR_ARRAY_NEW_ZEROED(struct block_state),
                            .counted_blocks = TR_ARRAY_NEW_ZEROED(uint64_t),
                            .counted_words = TR_ARRAY_NEW(uint32_t),
                            .mark_counts = TR_ARRAY_NEW_ZEROED(uint32_t) };
    return tr_duplicate(&c, sizeof c);
}

static struct thread_state *thread_state(const struct tr_counter *c, uint32_t lane)
{
    return &TR_ARRAY_AT(c->threads, struct thread_state, tr_lane_index(lane));
}

void tr_counter_free(struct tr_counter *c)
{
    if (!c)
        return;
    for (uint32_t i = 0; i < c->threads->len; i++)
        tr_array_free(TR_ARRAY_AT(c->threads, struct thread_state, i).interrupted);
    struct tr_array *arrays[] = { c->threads, c->turns,          c->path_counts,   c->counted_paths,
                                  c->blocks,  c->counted_blocks, c->counted_words, c->mark_counts };
    for (size_t i = 0; i < TR_LENGTH_OF(arrays); i++)
        tr_array_free(arrays[i]);
    tr_free(c);
}

static void follow_tables(struct tr_counter *c)
{
    while (c->threads->len < 2 * c->tables->threads->len)
        tr_array_append(c->threads, &(struct thread_state){ .open_block = TR_NONE }, 1);
    tr_array_resize(c->path_counts, c->paths->rows->len);
    tr_array_resize(c->counted_paths, c->paths->rows->len + 1);
    tr_array_resize(c->blocks, c->tables->blocks->len);
    tr_array_resize(c->counted_blocks, c->tables->blocks->len / 64 + 1);
    tr_array_resize(c->mark_counts, c->tables->marks->len);
}

void tr_counter_resume(struct tr_counter *c, const struct tr_sums *next)
{
    c->ninstructions = next->first_instruction;
    c->thread = next->first_thread;
}

static uint32_t leave_handler(struct tr_counter *c, struct thread_state *thread)
{
    struct tr_array *interrupted = thread->interrupted;
    if (!interrupted || !interrupted->len)
        return TR_NONE;
    c->nhandlers--;
    return TR_ARRAY_AT(interrupted, uint32_t, --interrupted->len);
}

static void forget_handlers(struct tr_counter *c, struct thread_state *thread)
{
    c->nhandlers -= thread->interrupted ? thread->interrupted->len : 0;
    tr_array_free(TR_STEAL(&thread->interrupted));
}

/* Handlers that leave by longjmp never return, so reaching the limit is no error. */
static void enter_handler(struct tr_counter *c, struct thread_state *thread)
{
    if (c->nhandlers >= TR_MAX_OPEN_HANDLERS)
        forget_handlers(c, thread);
    if (!thread->interrupted)
        thread->interrupted = TR_ARRAY_NEW(uint32_t);
    TR_ARRAY_PUSH(thread->interrupted, thread->open_block);
    thread->open_block = TR_NONE;
    c->nhandlers++;
}

static const char too_many_steps[] = "more steps in a chunk than the format's limit";
static const char no_thread[] = "the first step names no thread";

static const char *take_lone_step(struct tr_counter *c, enum tr_step_kind kind, uint32_t operand)
{
    c->nsteps++;
    if (kind == TR_STEP_THREAD) {
        c->thread = operand;
        return tr_lane_index(operand) < c->threads->len ? NULL : "a step names an undefined thread";
    }
    if (c->thread == TR_NONE)
        return no_thread;
    struct thread_state *thread = thread_state(c, c->thread);
    if (kind == TR_STEP_SIGNAL) {
        enter_handler(c, thread);
    } else if (kind == TR_STEP_SIGRETURN) {
        uint32_t set_aside = leave_handler(c, thread);
        thread->open_block = operand ? set_aside : TR_NONE;
        return operand > 1 ? "a return from a handler is of an unknown kind" : NULL;
    } else if (kind == TR_STEP_EXEC) {
        forget_handlers(c, thread);
        thread->open_block = TR_NONE;
    }
    return NULL;
}

static uint32_t open_block_of(const struct tr_counter *c, tr_step context)
{
    return tr_step_is_block(context) && tr_block_at(c->tables, tr_step_operand(context))->is_open
               ? tr_step_operand(context)
               : TR_NONE;
}

static void add_edge(struct tr_counter *c, struct tr_edge_sum edge)
{
    TR_ARRAY_PUSH(c->sums->edges, edge);
}

/* Adds the edge from the block that was open as the turn began. */
static void link_turn(struct tr_counter *c, const tr_item *items, struct turn turn)
{
    uint32_t *open_block = &thread_state(c, turn.thread)->open_block;
    for (uint32_t i = turn.first; i < turn.end && *open_block != TR_NONE; i++) {
        const struct tr_path *path = tr_path_at(c->paths, tr_step_operand(items[i]));
        for (unsigned n = 0; n < path->nsteps && *open_block != TR_NONE; n++) {
            tr_step step = path->steps[n];
            if (tr_step_is_block(step))
                add_edge(
                    c, (struct tr_edge_sum){ turn.process, *open_block, tr_step_operand(step), 1 });
            if (tr_step_is_block(step) || tr_step_breaks_fallthrough(step))
                *open_block = TR_NONE;
        }
    }
    tr_step context = tr_path_at(c->paths, tr_step_operand(items[turn.end - 1]))->next_context;
    if (context != TR_NO_CONTEXT)
        *open_block = open_block_of(c, context);
}

static const char *find_turns(struct tr_counter *c, const tr_item *items, size_t nitems)
{
    const char *cause = NULL;
    for (uint32_t first = 0, end; first < nitems && !cause; first = MAX(end, first + 1)) {
        end = first + tr_count_leading_paths(items + first, nitems - first);
        if (end == first) {
            cause = take_lone_step(c, tr_step_kind(items[end]), tr_step_operand(items[end]));
        } else if (c->thread == TR_NONE) {
            cause = no_thread;
        } else {
            struct turn turn = { tr_lane_process(c->tables, c->thread), c->thread, first, end };
            struct turn *last =
                c->turns->len ? &TR_ARRAY_AT(c->turns, struct turn, c->turns->len - 1) : NULL;
            link_turn(c, items, turn);
            if (last && last->thread == turn.thread && last->end + 1 == first)
                last->end = end;
            else
                TR_ARRAY_PUSH(c->turns, turn);
        }
    }
    return cause;
}

/* Returns how many paths have been counted now. */
static uint32_t count_paths(struct tr_counter *c, const tr_item *items, const struct turn *turn,
                            uint32_t ncounted)
{
    uint32_t *counts = (void *)c->path_counts->data, *counted = (void *)c->counted_paths->data;
    for (const tr_item *item = items + turn->first, *end = items + turn->end; item < end; item++) {
        uint32_t number = tr_step_operand(*item);
        if (TR_LIKELY(tr_item_is_path(*item)) && TR_UNLIKELY(!counts[number]++))
            counted[ncounted++] = number;
    }
    return ncounted;
}

static void count_edge(struct tr_counter *c, struct tr_edge_sum edge)
{
    struct block_state *from = &TR_ARRAY_AT(c->blocks, struct block_state, edge.from);
    if (from->edge_count && from->edge_to != edge.to) {
        add_edge(c, edge);
        return;
    }
    from->edge_to = edge.to;
    from->edge_count += edge.count;
}

static struct tr_kernel_count *kernel_count_at(const struct tr_counter *c, uint32_t row)
{
    return &TR_ARRAY_AT(c->sums->kernel, struct tr_kernel_count, row);
}

static void count_kernel(struct tr_counter *c, struct tr_kernel_step work, uint32_t count)
{
    uint32_t *ordinal = &c->kernel_rows[work.cause];
    if (!work.is_call && !work.ninsns)
        return;
    if (!*ordinal) {
        tr_array_append(c->sums->kernel, &(struct tr_kernel_count){ .cause = work.cause }, 1);
        *ordinal = c->sums->kernel->len;
    }
    kernel_count_at(c, *ordinal - 1)->ncalls += work.is_call ? count : 0;
    kernel_count_at(c, *ordinal - 1)->ninsns += (uint64_t)work.ninsns * count;
}

static void count_other(struct tr_counter *c, tr_step step, uint32_t count,
                        struct tr_totals *totals)
{
    uint32_t operand = tr_step_operand(step);
    if (tr_step_kind(step) == TR_STEP_GAP) {
        totals->unlogged += (uint64_t)operand * count;
    } else if (tr_step_kind(step) == TR_STEP_REPS) {
        totals->rep_iterations += (uint64_t)operand * count;
    } else if (tr_step_kind(step) == TR_STEP_KERNEL) {
        count_kernel(c, tr_kernel_step_of(step), count);
    } else if (tr_step_kind(step) == TR_STEP_MARK) {
        uint32_t *mark_count = &TR_ARRAY_AT(c->mark_counts, uint32_t, operand);
        if (!*mark_count)
            tr_array_append(c->sums->marks, &(struct tr_mark_sum){ .mark = operand }, 1);
        *mark_count += count;
    }
}

static void note_block(struct tr_counter *c, uint32_t number)
{
    uint32_t word = number / 64;
    uint64_t *bits = &TR_ARRAY_AT(c->counted_blocks, uint64_t, word);
    if (!*bits)
        TR_ARRAY_PUSH(c->counted_words, word);
    *bits |= UINT64_C(1) << number % 64;
}

static void count_steps(struct tr_counter *c, const struct tr_path *path, uint32_t count,
                        uint32_t process, struct tr_totals *totals)
{
    struct block_state *blocks = (void *)c->blocks->data;
    uint64_t unlogged = totals->unlogged;
    uint32_t open_block = open_block_of(c, path->context);
    for (const tr_step *step = path->steps, *end = step + path->nsteps; step < end; step++) {
        uint32_t number = tr_step_operand(*step);
        if (TR_UNLIKELY(!tr_step_is_block(*step))) {
            count_other(c, *step, count, totals);
            open_block = tr_step_breaks_fallthrough(*step) ? TR_NONE : open_block;
            continue;
        }
        if (TR_UNLIKELY(!blocks[number].executions))
            note_block(c, number);
        blocks[number].executions += count;
        blocks[number].taken += count * (tr_step_kind(*step) == TR_STEP_BLOCK_TAKEN);
        if (open_block != TR_NONE)
            count_edge(c, (struct tr_edge_sum){ process, open_block, number, count });
        open_block = tr_block_at(c->tables, number)->is_open ? number : TR_NONE;
    }
    totals->logged += (uint64_t)path->ninsns * count - (totals->unlogged - unlogged);
}

static const char *sum_thread(struct tr_counter *c, const struct turn *turn, uint32_t npaths)
{
    struct tr_thread_sum sum = { .thread = turn->thread };
    uint32_t first_kernel_row = c->sums->kernel->len;
    for (uint32_t i = 0; i < npaths; i++) {
        uint32_t number = TR_ARRAY_AT(c->counted_paths, uint32_t, i);
        uint32_t *count = &TR_ARRAY_AT(c->path_counts, uint32_t, number);
        const struct tr_path *path = tr_path_at(c->paths, number);
        const struct tr_path *later =
            tr_path_at(c->paths, TR_ARRAY_AT(c->counted_paths, uint32_t,
                                             MIN(i + PREFETCH_NPATHS, npaths - 1)));
        __builtin_prefetch(later->steps);
        __builtin_prefetch(&later->nsteps);
        if (TR_UNLIKELY(path->process != TR_NONE && path->process != turn->process))
            return "a thread runs code or makes a mark of another address space";
        if ((c->nsteps += (uint64_t)path->nsteps * *count) > TR_MAX_CHUNK_STEPS)
            return too_many_steps;
        count_steps(c, path, *count, turn->process, &sum.totals);
        *count = 0;
    }
    for (uint32_t row = first_kernel_row; row < c->sums->kernel->len; row++) {
        kernel_count_at(c, row)->thread = turn->thread;
        c->kernel_rows[kernel_count_at(c, row)->cause] = 0;
    }
    c->ninstructions += sum.totals.logged + sum.totals.unlogged;
    if (sum.totals.logged || sum.totals.unlogged || sum.totals.rep_iterations)
        TR_ARRAY_PUSH(c->sums->threads, sum);
    return NULL;
}

static int by_value(const void *left, const void *right)
{
    const uint32_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static void move_blocks(struct tr_counter *c, uint32_t process)
{
    uint64_t *counted = (void *)c->counted_blocks->data;
    tr_array_sort(c->counted_words, by_value);
    for (uint32_t i = 0; i < c->counted_words->len; i++) {
        uint32_t word = TR_ARRAY_AT(c->counted_words, uint32_t, i);
        for (; counted[word]; counted[word] &= counted[word] - 1) {
            uint32_t number = 64 * word + __builtin_ctzll(counted[word]);
            struct block_state *block = &TR_ARRAY_AT(c->blocks, struct block_state, number);
            struct tr_block_sum sum = { process, number, block->executions, block->taken };
            TR_ARRAY_PUSH(c->sums->blocks, sum);
            if (block->edge_count)
                add_edge(
                    c, (struct tr_edge_sum){ process, number, block->edge_to, block->edge_count });
            *block = (struct block_state){ 0 };
        }
    }
    tr_array_resize(c->counted_words, 0);
}

static int by_process_and_thread(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;
    uint64_t one = (uint64_t)a->process << 32 | a->thread;
    uint64_t other = (uint64_t)b->process << 32 | b->thread;
    return (one > other) - (one < other);
}

static const char *sum_turns(struct tr_counter *c, const tr_item *items)
{
    tr_array_sort(c->turns, by_process_and_thread);
    const struct turn *turns = (const void *)c->turns->data;
    for (uint32_t i = 0, npaths = 0; i < c->turns->len; i++) {
        const struct turn *next = i + 1 < c->turns->len ? &turns[i + 1] : NULL;
        npaths = count_paths(c, items, &turns[i], npaths);
        if (next && next->thread == turns[i].thread)
            continue;
        const char *cause = sum_thread(c, &turns[i], npaths);
        if (cause)
            return cause;
        npaths = 0;
        if (!next || next->process != turns[i].process)
            move_blocks(c, turns[i].process);
    }
    return NULL;
}

const char *tr_counter_sum(struct tr_counter *c, const tr_item *items, size_t nitems,
                           struct tr_sums *sums)
{
    if (nitems > TR_MAX_CHUNK_STEPS)
        return too_many_steps;
    follow_tables(c);
    tr_sums_empty(c->sums = sums);
    sums->first_instruction = c->ninstructions;
    sums->first_thread = c->thread;
    c->nsteps = 0;
    tr_array_resize(c->turns, 0);
    const char *cause = find_turns(c, items, nitems);
    if (cause || (cause = sum_turns(c, items)))
        return cause;
    sums->nsteps = c->nsteps;
    for (uint32_t i = 0; i < sums->marks->len; i++) {
        struct tr_mark_sum *sum = &TR_ARRAY_AT(sums->marks, struct tr_mark_sum, i);
        uint32_t *count = &TR_ARRAY_AT(c->mark_counts, uint32_t, sum->mark);
        sum->count = *count;
        *count = 0;
    }
    tr_sums_sort(sums);
    return NULL;
}
