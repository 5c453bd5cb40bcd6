/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "walk.h"

#include <inttypes.h>

#include "frames.h"
#include "meanwhile.h"
#include "seek.h"

struct walk {
    const struct tr_tables *tables;
    const struct tf_selection *selection;
    const struct tf_observer *observer;
    bool selected_only;
    bool judges;              /* each event needs judging, not only each thread */
    bool cuts;                /* steps may need cutting: it judges, or has stacks */
    bool only_stacks;         /* it has stacks, and nothing else cuts but windows */
    bool starts_at_window;    /* nothing depends on what precedes the window */
    struct tf_stacks *stacks; /* or NULL */
    uint64_t *retired;        /* by process */
    bool *reps_selected;      /* by thread */
    struct tr_steps batch;
    struct tf_walk_event now;
    struct tf_meanwhile *meanwhile; /* or NULL */
    bool follows_thread, too_deep;
};

static uint32_t prefix_in_window(const struct tf_window *window, const struct tf_walk_event *event)
{
    uint64_t bound = event->at < window->start ? window->start : window->end;
    return event->at < bound ? MIN(event->ninsns, bound - event->at) : event->ninsns;
}

static bool is_in_window(const struct tf_selection *selection, const struct tf_walk_event *event)
{
    return !selection->windows || (event->at >= selection->windows[event->process].start &&
                                   event->at < selection->windows[event->process].end);
}

static uint32_t prefix_in_code(const bool *code, const struct tf_walk_event *event)
{
    uint32_t ninsns = 1;
    while (ninsns < event->ninsns && code[event->insns[ninsns]] == code[event->insns[0]])
        ninsns++;
    return ninsns;
}

/* Shortens the event to those of its first instructions that are all treated alike. */
static void cut(struct walk *walk)
{
    const struct tf_selection *selection = walk->selection;
    struct tf_walk_event *now = &walk->now;
    if (walk->stacks && now->insns)
        now->ninsns = tf_stacks_prefix(walk->stacks, now);
    if (selection->windows)
        now->ninsns = prefix_in_window(&selection->windows[now->process], now);
    if (selection->code && now->insns)
        now->ninsns = prefix_in_code(selection->code, now);
    for (struct tf_selector *selector = selection->selectors; selector; selector = selector->next)
        if (selector->prefix)
            now->ninsns = selector->prefix(selector, now);
}

static bool may_repeat(const struct tr_tables *tables, const struct tf_walk_event *event)
{
    if (!event->insns || event->ninsns == tr_block_at(tables, tr_step_operand(event->step))->length)
        return event->ninsns > 0;
    for (uint32_t i = 0; i < event->ninsns; i++)
        if (tr_insn_at(tables, event->insns[i])->kind == TR_INSN_REP)
            return true;
    return false;
}

static bool judge(struct walk *walk, bool in_wanted_function)
{
    const struct tf_selection *selection = walk->selection;
    const struct tf_walk_event *now = &walk->now;
    bool selected =
        (in_wanted_function || now->joins || !selection->wanted) && is_in_window(selection, now);
    if (selection->code && now->ninsns)
        selected &= now->insns && selection->code[now->insns[0]];
    for (struct tf_selector *selector = selection->selectors; selector; selector = selector->next)
        selected &= selector->admit(selector, now);

    /* A REP's iterations are a later step, by when its function may have returned. */
    if (may_repeat(walk->tables, now))
        walk->reps_selected[now->thread] = selected;
    if (tr_step_kind(now->step) == TR_STEP_REPS)
        return walk->reps_selected[now->thread];
    return selected || tr_step_kind(now->step) == TR_STEP_THREAD;
}

static bool show(struct walk *walk)
{
    struct tf_walk_event *now = &walk->now;
    bool in_wanted_function = walk->stacks && tf_stacks_begin(walk->stacks, now);
    now->selected = !walk->judges || judge(walk, in_wanted_function);
    bool goes_on =
        (!now->selected && walk->selected_only) || walk->observer->visit(now, walk->observer->data);
    walk->retired[now->process] += now->ninsns;
    walk->too_deep = walk->stacks && !tf_stacks_end(walk->stacks, now);
    return goes_on && !walk->too_deep;
}

static G_GNUC_NO_INLINE bool show_in_parts(struct walk *walk)
{
    struct tf_walk_event *now = &walk->now;
    tr_step whole = now->step;
    for (uint32_t left = now->ninsns;; now->ninsns = left) {
        if (left > 1)
            cut(walk);
        left -= now->ninsns;
        if (now->insns)
            now->step = left ? tr_step_make(TR_STEP_BLOCK, tr_step_operand(whole)) : whole;
        else if (now->ninsns)
            now->step = tr_step_make(TR_STEP_GAP, now->ninsns);
        if (!show(walk))
            return false;
        if (!left)
            return true;
        now->offset += now->ninsns;
        now->at += now->ninsns;
        if (now->insns)
            now->insns += now->ninsns;
    }
}

/* As show(), for a whole block that leaves the stack as it is. */
static bool show_within(struct walk *walk, struct tf_frame *top)
{
    struct tf_walk_event *now = &walk->now;
    now->stack = &walk->stacks->current->stack;
    now->function = top->function;
    now->call = NULL;
    now->selected = (top->is_wanted || now->joins || !walk->selection->wanted) &&
                    is_in_window(walk->selection, now);
    walk->reps_selected[now->thread] = now->selected;
    bool goes_on =
        (!now->selected && walk->selected_only) || walk->observer->visit(now, walk->observer->data);
    walk->retired[now->process] += now->ninsns;
    walk->stacks->current->stack.clock += now->selected ? now->ninsns : 0;
    top->last = now->insns[now->ninsns - 1];
    return goes_on;
}

static struct tf_runner runner_of(const struct walk *walk, uint32_t thread)
{
    uint32_t process = tr_thread_at(walk->tables, thread)->process;
    struct tf_runner runner = { thread, process, walk->retired[process], 0 };
    if (!walk->stacks)
        return runner;
    runner.clock = walk->stacks->finished_clocks;
    for (const struct tf_stack_state *at = walk->stacks->threads[thread]; at; at = at->interrupted)
        runner.clock += at->stack.clock;
    return runner;
}

/* A function stays open under a signal handler. */
static bool is_in_wanted(const struct tf_stack_state *state)
{
    for (; state; state = state->interrupted)
        if (state->stack.depth && tf_stack_top(&state->stack)->is_wanted)
            return true;
    return false;
}

static void stop_thread(const struct walk *walk, uint32_t thread)
{
    const struct tf_selection *selection = walk->selection;
    bool is_inside = !selection->wanted || is_in_wanted(walk->stacks->threads[thread]);
    for (struct tf_selector *selector = selection->selectors; selector; selector = selector->next)
        is_inside &= selector->holds(selector, thread, selection->wanted);
    tf_meanwhile_stop(walk->meanwhile, runner_of(walk, thread), is_inside);
}

static void switch_thread(struct walk *walk, uint32_t thread)
{
    if (walk->meanwhile && walk->follows_thread)
        stop_thread(walk, walk->now.thread);
    walk->now.thread = thread;
    walk->now.process = tr_thread_at(walk->tables, thread)->process;
    walk->follows_thread = tf_selection_has_thread(walk->selection, walk->tables, thread);
    if (walk->meanwhile && walk->follows_thread)
        walk->now.joins = tf_meanwhile_start(walk->meanwhile, runner_of(walk, thread)) &&
                          walk->selection->with_threads;
}

static void note_left_out(const struct walk *walk)
{
    if (walk->follows_thread)
        stop_thread(walk, walk->now.thread);
    if (walk->selection->left_out)
        *walk->selection->left_out =
            (struct tf_left_out){ true, tf_meanwhile_left_out(walk->meanwhile) };
}

static void load(struct walk *walk, tr_step step)
{
    struct tf_walk_event *now = &walk->now;
    uint32_t operand = tr_step_operand(step);
    now->step = step;
    now->insns = NULL;
    now->ninsns = now->offset = 0;
    if (tr_step_is_block(step)) {
        const struct tr_block *block = tr_block_at(walk->tables, operand);
        now->insns = tr_block_insns(walk->tables, block);
        now->ninsns = block->length;
    } else if (tr_step_kind(step) == TR_STEP_GAP) {
        now->ninsns = operand;
    } else if (tr_step_kind(step) == TR_STEP_THREAD) {
        switch_thread(walk, operand);
    }
    now->at = walk->retired[now->process];
}

static bool is_past_window(const struct walk *walk)
{
    const struct tf_selection *selection = walk->selection;
    return selection->windows && selection->process != TR_NONE &&
           walk->retired[selection->process] > selection->windows[selection->process].end;
}

static bool show_step(struct walk *walk)
{
    const struct tf_window *windows = walk->selection->windows;
    const struct tf_walk_event *now = &walk->now;
    bool is_whole = walk->only_stacks &&
                    (!windows || prefix_in_window(&windows[now->process], now) == now->ninsns);
    struct tf_frame *top = is_whole ? tf_frames_stays(walk->stacks, now->step) : NULL;
    return top ? show_within(walk, top) : show_in_parts(walk);
}

/* A mark goes with its instruction, which comes next. */
static bool can_be_left_out(const struct walk *walk)
{
    const struct tf_walk_event *now = &walk->now;
    return !walk->follows_thread ||
           (walk->starts_at_window && tr_step_kind(now->step) != TR_STEP_THREAD &&
            now->at + MAX(now->ninsns, 1) <= walk->selection->windows[now->process].start);
}

static bool show_batch(struct walk *walk)
{
    struct tf_walk_event *now = &walk->now;
    const struct tr_steps *batch = now->batch = &walk->batch;
    for (size_t i = 0; i < batch->nsteps; i++) {
        now->index = i;
        load(walk, batch->steps[i]);
        if (can_be_left_out(walk)) {
            walk->retired[now->process] += now->ninsns;
        } else if (walk->cuts) {
            if (!show_step(walk))
                return false;
        } else {
            walk->retired[now->process] += now->ninsns;
            if (!walk->observer->visit(now, walk->observer->data))
                return false;
        }
    }
    return !is_past_window(walk);
}

static bool show_all(struct walk *walk, struct tr_trace *trace, GError **error)
{
    struct tr_decoder *decoder = tr_decoder_new(trace);
    if (walk->observer->needs_accesses)
        tr_decoder_want_accesses(decoder);
    struct tf_seek seek = { trace, walk->selection, walk->observer, walk->stacks, walk->retired };
    if (tf_selection_seeks(walk->selection) && !tf_seek(&seek, decoder, error)) {
        tr_decoder_free(decoder);
        return false;
    }
    for (uint32_t thread = 0; walk->meanwhile && thread < walk->tables->threads->len; thread++)
        if (tf_selection_has_thread(walk->selection, walk->tables, thread))
            stop_thread(walk, thread);
    struct tr_error cause;
    enum tr_decode_result result;
    do
        result = tr_decoder_next(decoder, &walk->batch, &cause);
    while (result == TR_DECODE_STEPS && show_batch(walk));
    tr_decoder_free(decoder);
    if (walk->meanwhile && (result != TR_DECODE_STEPS || is_past_window(walk)))
        note_left_out(walk);
    if (result == TR_DECODE_FAILED)
        return tf_fail(error, "offset %" PRIu64 ": %s", cause.offset, cause.text);
    return !walk->too_deep || tf_fail(error, "more than %u calls are nested", TF_MAX_NESTING);
}

static bool walk_trace(struct tr_trace *trace, const struct tf_selection *selection,
                       const struct tf_observer *observer, bool selected_only, GError **error)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    g_autofree uint64_t *retired = g_new0(uint64_t, tables->processes->len);
    g_autofree bool *reps_selected = g_new0(bool, tables->threads->len);
    struct walk walk = { .tables = tables,
                         .selection = selection,
                         .observer = observer,
                         .selected_only = selected_only,
                         .judges = tf_selection_cuts(selection),
                         .retired = retired,
                         .reps_selected = reps_selected,
                         .now.selected = true };
    if (observer->needs_stacks || observer->enter || observer->leave || selection->wanted)
        walk.stacks = tf_stacks_new(selection->functions, selection->wanted, observer, retired);
    walk.cuts = walk.judges || walk.stacks;
    walk.only_stacks = walk.stacks && !selection->code && !selection->selectors;
    walk.starts_at_window = tf_selection_seeks(selection) && !walk.stacks &&
                            !selection->selectors && !observer->needs_marks;
    for (struct tf_selector *selector = selection->selectors; selector; selector = selector->next)
        if (selector->rewind)
            selector->rewind(selector);
    if (tf_selection_parts_threads(selection))
        walk.meanwhile = tf_meanwhile_new(trace, selection);
    bool done = show_all(&walk, trace, error);
    tf_meanwhile_free(walk.meanwhile);
    tf_stacks_free(walk.stacks);
    return done;
}

bool tf_walk(struct tr_trace *trace, const struct tf_selection *selection, tf_event_visitor *visit,
             void *data, GError **error)
{
    return walk_trace(trace, selection, &(struct tf_observer){ .visit = visit, .data = data }, true,
                      error);
}

bool tf_observe(struct tr_trace *trace, const struct tf_selection *selection,
                const struct tf_observer *observer, GError **error)
{
    return walk_trace(trace, selection, observer, false, error);
}
