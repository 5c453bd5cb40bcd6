/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "walk.h"

#include <inttypes.h>

#include "frames.h"
#include "seek.h"

struct replay {
    const struct tr_tables *tables;
    const struct tr_selection *selection;
    const struct tr_observer *observer;
    bool selected_only;
    bool judges;              /* the selection is finer than threads */
    bool cuts;                /* that, or there are stacks */
    bool only_stacks;         /* there are stacks, and nothing else that cuts but windows */
    bool starts_at_window;    /* nothing depends on what precedes it */
    struct tr_stacks *stacks; /* or NULL */
    uint64_t *retired;        /* by space */
    bool *reps_selected;      /* by thread */
    struct tr_steps batch;
    struct tr_moment now;
    bool follows_thread, too_deep;
};

static uint32_t span_in_window(const struct tr_window *window, const struct tr_moment *moment)
{
    uint64_t edge = moment->at < window->start ? window->start : window->end;
    return moment->at < edge ? MIN(moment->ninsns, edge - moment->at) : moment->ninsns;
}

static bool is_in_window(const struct tr_selection *selection, const struct tr_moment *moment)
{
    return !selection->windows || (moment->at >= selection->windows[moment->space].start &&
                                   moment->at < selection->windows[moment->space].end);
}

static uint32_t span_in_code(const bool *code, const struct tr_moment *moment)
{
    uint32_t ninsns = 1;
    while (ninsns < moment->ninsns && code[moment->insns[ninsns]] == code[moment->insns[0]])
        ninsns++;
    return ninsns;
}

/* Shortens the moment to those of its first instructions that are all treated alike. */
static void cut(struct replay *replay)
{
    const struct tr_selection *selection = replay->selection;
    struct tr_moment *now = &replay->now;
    if (replay->stacks && now->insns)
        now->ninsns = tr_stacks_span(replay->stacks, now);
    if (selection->windows)
        now->ninsns = span_in_window(&selection->windows[now->space], now);
    if (selection->code && now->insns)
        now->ninsns = span_in_code(selection->code, now);
    for (struct tr_gate *gate = selection->gates; gate; gate = gate->next)
        if (gate->span)
            now->ninsns = gate->span(gate, now);
}

static bool may_repeat(const struct tr_tables *tables, const struct tr_moment *moment)
{
    if (!moment->insns ||
        moment->ninsns == tr_run_at(tables, tr_step_operand(moment->step))->length)
        return moment->ninsns > 0;
    for (uint32_t i = 0; i < moment->ninsns; i++)
        if (tr_insn_at(tables, moment->insns[i])->kind == TR_INSN_REP)
            return true;
    return false;
}

static bool judge(struct replay *replay, bool in_wanted_function)
{
    const struct tr_selection *selection = replay->selection;
    const struct tr_moment *now = &replay->now;
    bool selected = (in_wanted_function || !selection->wanted) && is_in_window(selection, now);
    if (selection->code && now->ninsns)
        selected &= now->insns && selection->code[now->insns[0]];
    for (struct tr_gate *gate = selection->gates; gate; gate = gate->next)
        selected &= gate->admit(gate, now);

    /* Iterations are told after their instruction, by when its function may have returned. */
    if (may_repeat(replay->tables, now))
        replay->reps_selected[now->thread] = selected;
    if (tr_step_kind(now->step) == TR_STEP_REPS)
        return replay->reps_selected[now->thread];
    return selected || tr_step_kind(now->step) == TR_STEP_THREAD;
}

static bool show(struct replay *replay)
{
    struct tr_moment *now = &replay->now;
    bool in_wanted_function = replay->stacks && tr_stacks_begin(replay->stacks, now);
    now->selected = !replay->judges || judge(replay, in_wanted_function);
    bool goes_on = (!now->selected && replay->selected_only) ||
                   replay->observer->visit(now, replay->observer->data);
    replay->retired[now->space] += now->ninsns;
    replay->too_deep = replay->stacks && !tr_stacks_end(replay->stacks, now);
    return goes_on && !replay->too_deep;
}

static G_GNUC_NO_INLINE bool show_in_parts(struct replay *replay)
{
    struct tr_moment *now = &replay->now;
    tr_step whole = now->step;
    for (uint32_t left = now->ninsns;; now->ninsns = left) {
        if (left > 1)
            cut(replay);
        left -= now->ninsns;
        if (now->insns)
            now->step = left ? tr_step_make(TR_STEP_RUN, tr_step_operand(whole)) : whole;
        else if (now->ninsns)
            now->step = tr_step_make(TR_STEP_GAP, now->ninsns);
        if (!show(replay))
            return false;
        if (!left)
            return true;
        now->offset += now->ninsns;
        now->at += now->ninsns;
        if (now->insns)
            now->insns += now->ninsns;
    }
}

/* As show(), for a whole run that leaves the stack as it is. */
static bool show_within(struct replay *replay, struct tr_activation *top)
{
    struct tr_moment *now = &replay->now;
    now->stack = &replay->stacks->current->stack;
    now->function = top->function;
    now->call = NULL;
    now->selected =
        (top->is_wanted || !replay->selection->wanted) && is_in_window(replay->selection, now);
    replay->reps_selected[now->thread] = now->selected;
    bool goes_on = (!now->selected && replay->selected_only) ||
                   replay->observer->visit(now, replay->observer->data);
    replay->retired[now->space] += now->ninsns;
    replay->stacks->current->stack.clock += now->selected ? now->ninsns : 0;
    top->last = now->insns[now->ninsns - 1];
    return goes_on;
}

static void switch_thread(struct replay *replay, uint32_t thread)
{
    replay->now.thread = thread;
    replay->now.space = tr_thread_at(replay->tables, thread)->space;
    replay->follows_thread = tr_selection_has_thread(replay->selection, replay->tables, thread);
}

static void load(struct replay *replay, tr_step step)
{
    struct tr_moment *now = &replay->now;
    uint32_t operand = tr_step_operand(step);
    now->step = step;
    now->insns = NULL;
    now->ninsns = now->offset = 0;
    if (tr_step_is_run(step)) {
        const struct tr_run *run = tr_run_at(replay->tables, operand);
        now->insns = tr_run_insns(replay->tables, run);
        now->ninsns = run->length;
    } else if (tr_step_kind(step) == TR_STEP_GAP) {
        now->ninsns = operand;
    } else if (tr_step_kind(step) == TR_STEP_THREAD) {
        switch_thread(replay, operand);
    }
    now->at = replay->retired[now->space];
}

static bool is_past_window(const struct replay *replay)
{
    const struct tr_selection *selection = replay->selection;
    return selection->windows && selection->space != TR_NONE &&
           replay->retired[selection->space] > selection->windows[selection->space].end;
}

static bool show_step(struct replay *replay)
{
    const struct tr_window *windows = replay->selection->windows;
    const struct tr_moment *now = &replay->now;
    bool is_whole = replay->only_stacks &&
                    (!windows || span_in_window(&windows[now->space], now) == now->ninsns);
    struct tr_activation *top = is_whole ? tr_frames_stays(replay->stacks, now->step) : NULL;
    return top ? show_within(replay, top) : show_in_parts(replay);
}

/* A mark goes with its instruction, which comes next. */
static bool can_be_left_out(const struct replay *replay)
{
    const struct tr_moment *now = &replay->now;
    return !replay->follows_thread ||
           (replay->starts_at_window && tr_step_kind(now->step) != TR_STEP_THREAD &&
            now->at + MAX(now->ninsns, 1) <= replay->selection->windows[now->space].start);
}

static bool play(struct replay *replay)
{
    struct tr_moment *now = &replay->now;
    const struct tr_steps *batch = now->batch = &replay->batch;
    for (size_t i = 0; i < batch->nsteps; i++) {
        now->index = i;
        load(replay, batch->steps[i]);
        if (can_be_left_out(replay)) {
            replay->retired[now->space] += now->ninsns;
        } else if (replay->cuts) {
            if (!show_step(replay))
                return false;
        } else {
            replay->retired[now->space] += now->ninsns;
            if (!replay->observer->visit(now, replay->observer->data))
                return false;
        }
    }
    return !is_past_window(replay);
}

static bool walk_through(struct replay *replay, struct tr_trace *trace, GError **error)
{
    struct tr_walk *walk = tr_walk_new(trace);
    if (replay->observer->needs_accesses)
        tr_walk_want_accesses(walk);
    struct tr_seek seek = { trace, replay->selection, replay->observer, replay->stacks,
                            replay->retired };
    if (tr_selection_seeks(replay->selection) && !tr_seek(&seek, walk, error)) {
        tr_walk_free(walk);
        return false;
    }
    struct tr_error cause;
    enum tr_walk_result result;
    do
        result = tr_walk_next(walk, &replay->batch, &cause);
    while (result == TR_WALK_STEPS && play(replay));
    tr_walk_free(walk);
    if (result == TR_WALK_FAILED)
        return tr_fail(error, "offset %" PRIu64 ": %s", cause.offset, cause.text);
    return !replay->too_deep || tr_fail(error, "more than %u calls are nested", TR_MAX_FRAMES);
}

static bool run(struct tr_trace *trace, const struct tr_selection *selection,
                const struct tr_observer *observer, bool selected_only, GError **error)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    g_autofree uint64_t *retired = g_new0(uint64_t, tables->spaces->len);
    g_autofree bool *reps_selected = g_new0(bool, tables->threads->len);
    struct replay replay = { .tables = tables,
                             .selection = selection,
                             .observer = observer,
                             .selected_only = selected_only,
                             .judges = tr_selection_cuts(selection),
                             .retired = retired,
                             .reps_selected = reps_selected,
                             .now.selected = true };
    if (observer->needs_stacks || observer->enter || observer->leave || selection->wanted)
        replay.stacks = tr_stacks_new(selection->functions, selection->wanted, observer, retired);
    replay.cuts = replay.judges || replay.stacks;
    replay.only_stacks = replay.stacks && !selection->code && !selection->gates;
    replay.starts_at_window = tr_selection_seeks(selection) && !replay.stacks &&
                              !selection->gates && !observer->needs_marks;
    for (struct tr_gate *gate = selection->gates; gate; gate = gate->next)
        if (gate->rewind)
            gate->rewind(gate);
    bool done = walk_through(&replay, trace, error);
    tr_stacks_free(replay.stacks);
    return done;
}

bool tr_replay(struct tr_trace *trace, const struct tr_selection *selection,
               tr_moment_visitor *visit, void *data, GError **error)
{
    return run(trace, selection, &(struct tr_observer){ .visit = visit, .data = data }, true,
               error);
}

bool tr_observe(struct tr_trace *trace, const struct tr_selection *selection,
                const struct tr_observer *observer, GError **error)
{
    return run(trace, selection, observer, false, error);
}
