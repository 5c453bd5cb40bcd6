/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "counter.h"

#include "fallthroughs.h"
#include "format.h"
#include "rows.h"

struct block_state {
    struct tr_block_summary summary;
    uint32_t counts[TR_STEP_BLOCK_RETURN + 1]; /* in this chunk, by kind of step */
    uint32_t edge_to, edge_count;              /* its first edge, not in the table */
};

struct thread_state {
    struct tr_totals totals; /* in this chunk */
    bool listed;             /* among the threads of this chunk */
    uint32_t open_block;     /* that falls through to the thread's next, or TR_NONE */
    GSList *interrupted;     /* the open block that each handler set aside, innermost first */
};

struct tr_counter {
    const struct tr_tables *tables;
    GArray *blocks, *threads; /* of their states, by number */
    GArray *marks;            /* uint32_t: the count of each in this chunk */
    GArray *chunk_blocks, *chunk_threads,
        *chunk_marks; /* uint32_t: those that this chunk touched */
    struct tr_pairs fallthroughs;
    uint32_t thread, first_thread;
    uint32_t nsteps;
    uint32_t nhandlers; /* the length of all `interrupted` lists together */
    uint64_t first_instruction, ninstructions;
    struct tr_sums sums;
    const char *error;
};

struct tr_counter *tr_counter_new(const struct tr_tables *tables)
{
    struct tr_counter *c = g_new0(struct tr_counter, 1);
    c->tables = tables;
    c->blocks = g_array_new(FALSE, FALSE, sizeof(struct block_state));
    c->threads = g_array_new(FALSE, FALSE, sizeof(struct thread_state));
    c->chunk_blocks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    c->chunk_threads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    c->marks = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    c->chunk_marks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    c->thread = c->first_thread = TR_NONE;
    tr_pairs_init(&c->fallthroughs, sizeof(struct tr_fallthrough));
    tr_sums_init(&c->sums);
    return c;
}

static struct thread_state *thread_state(const struct tr_counter *c, uint32_t thread)
{
    return &g_array_index(c->threads, struct thread_state, thread);
}

void tr_counter_free(struct tr_counter *c)
{
    if (!c)
        return;
    for (uint32_t i = 0; i < c->threads->len; i++)
        g_slist_free(thread_state(c, i)->interrupted);
    g_array_unref(c->blocks);
    g_array_unref(c->threads);
    g_array_unref(c->marks);
    g_array_unref(c->chunk_marks);
    g_array_unref(c->chunk_blocks);
    g_array_unref(c->chunk_threads);
    tr_pairs_clear(&c->fallthroughs);
    tr_sums_clear(&c->sums);
    g_free(c);
}

static void follow_tables(struct tr_counter *c)
{
    while (c->blocks->len < c->tables->blocks->len) {
        struct block_state block = { .summary = tr_block_summary(c->tables, c->blocks->len) };
        g_array_append_val(c->blocks, block);
    }
    while (c->threads->len < c->tables->threads->len) {
        struct thread_state thread = { .open_block = TR_NONE };
        g_array_append_val(c->threads, thread);
    }
    if (c->marks->len < c->tables->marks->len)
        g_array_set_size(c->marks, c->tables->marks->len);
}

void tr_counter_resume(struct tr_counter *c, const struct tr_sums *next)
{
    c->first_instruction = next->first_instruction;
    c->thread = c->first_thread = next->first_thread;
}

static struct thread_state *current_thread(struct tr_counter *c)
{
    struct thread_state *thread = thread_state(c, c->thread);
    if (!thread->listed)
        g_array_append_val(c->chunk_threads, c->thread);
    thread->listed = true;
    return thread;
}

static inline bool count_repeated_mark(struct tr_counter *c, uint32_t number, uint32_t process)
{
    uint32_t *counts = (void *)c->marks->data;
    if (number >= c->marks->len || !counts[number] ||
        tr_mark_at(c->tables, number)->process != process)
        return false;
    counts[number]++;
    return true;
}

/*
 * The hot loop, which has no call in it and so keeps to registers. It takes steps that this chunk
 * has already seen and checked, and stops at any that is new or needs the table of edges.
 */
__attribute__((noinline)) static size_t count_repeats(struct tr_counter *c, const tr_step *steps,
                                                      size_t nsteps)
{
    struct thread_state *thread = current_thread(c);
    struct block_state *blocks = (void *)c->blocks->data;
    uint32_t nblocks = c->blocks->len, process = tr_thread_at(c->tables, c->thread)->process;
    uint32_t open_block = thread->open_block;
    uint64_t logged = 0;
    size_t i = 0;
    for (; i < nsteps; i++) {
        uint32_t kind = tr_step_kind(steps[i]), number = tr_step_operand(steps[i]);
        if (G_UNLIKELY(!tr_step_is_block(steps[i]) || number >= nblocks)) {
            if (kind == TR_STEP_MARK && count_repeated_mark(c, number, process))
                continue;
            break;
        }
        struct block_state *block = &blocks[number];
        if (block->summary.process != process || !block->counts[kind])
            break;
        if (G_UNLIKELY(open_block != TR_NONE)) {
            if (blocks[open_block].edge_to != number || !blocks[open_block].edge_count)
                break;
            blocks[open_block].edge_count++;
        }
        block->counts[kind]++;
        logged += block->summary.length;
        open_block = block->summary.open ? number : TR_NONE;
    }
    thread->open_block = open_block;
    thread->totals.logged += logged;
    c->ninstructions += logged;
    return i;
}

static uint32_t executions(const struct block_state *block)
{
    return block->counts[TR_STEP_BLOCK] + block->counts[TR_STEP_BLOCK_TAKEN] +
           block->counts[TR_STEP_BLOCK_CALL] + block->counts[TR_STEP_BLOCK_RETURN];
}

/* Only this chunk's blocks are visited when it closes, so only they may keep an edge. */
static void count_fallthrough(struct tr_counter *c, uint32_t from, uint32_t to)
{
    struct block_state *block = &g_array_index(c->blocks, struct block_state, from);
    if (block->edge_count ? block->edge_to == to : executions(block) > 0) {
        block->edge_to = to;
        block->edge_count++;
    } else {
        tr_fallthroughs_add(&c->fallthroughs, (struct tr_fallthrough){ from, to, 1 });
    }
}

static const char *count_block(struct tr_counter *c, enum tr_step_kind kind, uint32_t number)
{
    struct thread_state *thread = current_thread(c);
    if (number >= c->blocks->len)
        return "a step names an undefined run";
    struct block_state *block = &g_array_index(c->blocks, struct block_state, number);
    if (block->summary.process != tr_thread_at(c->tables, c->thread)->process)
        return "a thread runs code of another address space";
    if (kind == TR_STEP_BLOCK_TAKEN && !block->summary.branches)
        return "a run that ends in no branch is taken";
    if (!executions(block))
        g_array_append_vals(c->chunk_blocks, &(uint32_t){ number }, 1);
    block->counts[kind]++;
    thread->totals.logged += block->summary.length;
    c->ninstructions += block->summary.length;
    if (thread->open_block != TR_NONE)
        count_fallthrough(c, thread->open_block, number);
    thread->open_block = block->summary.open ? number : TR_NONE;
    return NULL;
}

static const char *count_mark(struct tr_counter *c, uint32_t number)
{
    if (number >= c->marks->len)
        return "a step names an undefined mark";
    if (tr_mark_at(c->tables, number)->process != tr_thread_at(c->tables, c->thread)->process)
        return "a thread makes a mark of another address space";
    if (!g_array_index(c->marks, uint32_t, number)++)
        g_array_append_vals(c->chunk_marks, &(uint32_t){ number }, 1);
    return NULL;
}

static uint32_t leave_handler(struct tr_counter *c, struct thread_state *thread)
{
    if (!thread->interrupted)
        return TR_NONE;
    uint32_t open_block = GPOINTER_TO_UINT(thread->interrupted->data);
    thread->interrupted = g_slist_delete_link(thread->interrupted, thread->interrupted);
    c->nhandlers--;
    return open_block;
}

static void forget_handlers(struct tr_counter *c, struct thread_state *thread)
{
    while (thread->interrupted)
        leave_handler(c, thread);
}

/* Handlers that leave by longjmp never return, so reaching the limit is no error. */
static void enter_handler(struct tr_counter *c, struct thread_state *thread)
{
    if (c->nhandlers >= TR_MAX_OPEN_HANDLERS)
        forget_handlers(c, thread);
    thread->interrupted =
        g_slist_prepend(thread->interrupted, GUINT_TO_POINTER(thread->open_block));
    thread->open_block = TR_NONE;
    c->nhandlers++;
}

static const char *count_thread_step(struct tr_counter *c, enum tr_step_kind kind, uint32_t operand)
{
    struct thread_state *thread = current_thread(c);
    switch (kind) {
    case TR_STEP_GAP:
        thread->totals.unlogged += operand;
        c->ninstructions += operand;
        if (operand)
            thread->open_block = TR_NONE;
        return NULL;
    case TR_STEP_REPS:
        thread->totals.rep_iterations += operand;
        return NULL;
    case TR_STEP_SIGNAL:
        enter_handler(c, thread);
        return NULL;
    case TR_STEP_SIGRETURN:
        thread->open_block = leave_handler(c, thread);
        if (!operand)
            thread->open_block = TR_NONE;
        return operand > 1 ? "a return from a handler is of an unknown kind" : NULL;
    case TR_STEP_EXEC:
        forget_handlers(c, thread);
        thread->open_block = TR_NONE;
        return NULL;
    case TR_STEP_MARK:
        return count_mark(c, operand);
    case TR_STEP_DIVERT:
        thread->open_block = TR_NONE;
        return NULL;
    default:
        return kind < TR_STEP_KINDS ? NULL : "a step is of an unknown kind";
    }
}

static const char *count_step(struct tr_counter *c, tr_step step)
{
    uint32_t operand = tr_step_operand(step);
    if (tr_step_kind(step) == TR_STEP_THREAD) {
        if (operand >= c->threads->len)
            return "a step names an undefined thread";
        c->thread = operand;
        return NULL;
    }
    if (c->thread == TR_NONE)
        return "the first step names no thread";
    if (tr_step_is_block(step))
        return count_block(c, tr_step_kind(step), operand);
    return count_thread_step(c, tr_step_kind(step), operand);
}

size_t tr_counter_add(struct tr_counter *c, const tr_step *steps, size_t nsteps,
                      uint64_t max_instructions)
{
    size_t done = 0;
    follow_tables(c);
    nsteps = MIN(nsteps, TR_MAX_CHUNK_STEPS - c->nsteps);
    while (done < nsteps && c->ninstructions < max_instructions && !c->error) {
        c->error = count_step(c, steps[done]);
        if (c->error)
            break;
        done++;
        if (c->ninstructions < max_instructions) {
            uint64_t room = (max_instructions - c->ninstructions) / TR_BLOCK_MAX_LENGTH;
            done += count_repeats(c, steps + done, MIN(nsteps - done, room));
        }
    }
    c->nsteps += done;
    return done;
}

bool tr_counter_is_full(const struct tr_counter *c, uint64_t max_instructions)
{
    return c->nsteps == TR_MAX_CHUNK_STEPS || c->ninstructions >= max_instructions;
}

const char *tr_counter_error(const struct tr_counter *c)
{
    return c->error;
}

static int compare_numbers(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void move_threads(struct tr_counter *c, GArray *sums)
{
    g_array_set_size(sums, 0);
    g_array_sort(c->chunk_threads, compare_numbers);
    for (uint32_t i = 0; i < c->chunk_threads->len; i++) {
        uint32_t number = g_array_index(c->chunk_threads, uint32_t, i);
        struct thread_state *thread = thread_state(c, number);
        struct tr_thread_sum sum = { number, thread->totals };
        if (sum.totals.logged || sum.totals.unlogged || sum.totals.rep_iterations)
            g_array_append_val(sums, sum);
        thread->totals = (struct tr_totals){ 0 };
        thread->listed = false;
    }
    g_array_set_size(c->chunk_threads, 0);
}

static void move_blocks(struct tr_counter *c, GArray *sums)
{
    g_array_set_size(sums, c->chunk_blocks->len);
    g_array_sort(c->chunk_blocks, compare_numbers);
    for (uint32_t i = 0; i < c->chunk_blocks->len; i++) {
        uint32_t number = g_array_index(c->chunk_blocks, uint32_t, i);
        struct block_state *block = &g_array_index(c->blocks, struct block_state, number);
        g_array_index(sums, struct tr_block_sum, i) =
            (struct tr_block_sum){ number, executions(block), block->counts[TR_STEP_BLOCK_TAKEN] };
        if (block->edge_count)
            tr_fallthroughs_add(&c->fallthroughs, (struct tr_fallthrough){ number, block->edge_to,
                                                                           block->edge_count });
        *block = (struct block_state){ .summary = block->summary };
    }
    g_array_set_size(c->chunk_blocks, 0);
}

static void move_marks(struct tr_counter *c, GArray *sums)
{
    g_array_set_size(sums, c->chunk_marks->len);
    g_array_sort(c->chunk_marks, compare_numbers);
    for (uint32_t i = 0; i < c->chunk_marks->len; i++) {
        uint32_t number = g_array_index(c->chunk_marks, uint32_t, i);
        uint32_t *count = &g_array_index(c->marks, uint32_t, number);
        g_array_index(sums, struct tr_mark_sum, i) = (struct tr_mark_sum){ number, *count };
        *count = 0;
    }
    g_array_set_size(c->chunk_marks, 0);
}

const struct tr_sums *tr_counter_close_chunk(struct tr_counter *c)
{
    c->sums.first_instruction = c->first_instruction;
    c->sums.first_thread = c->first_thread;
    c->sums.nsteps = c->nsteps;
    move_threads(c, c->sums.threads);
    move_blocks(c, c->sums.blocks);
    move_marks(c, c->sums.marks);
    tr_pairs_sorted(&c->fallthroughs, c->sums.fallthroughs);
    tr_pairs_clear(&c->fallthroughs);
    tr_pairs_init(&c->fallthroughs, sizeof(struct tr_fallthrough));
    c->first_instruction += c->ninstructions;
    c->first_thread = c->thread;
    c->ninstructions = c->nsteps = 0;
    return &c->sums;
}
