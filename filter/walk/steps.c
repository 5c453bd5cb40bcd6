/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "steps.h"

#include "frames.h"
#include "turns.h"

/* A selector may judge a mark's own instruction apart from the next. */
#define SETTLING_NEVENTS 2

static uint32_t prefix_in_window(const struct tf_walker *walker)
{
    const struct tf_walk_event *now = &walker->now;
    if (walker->is_steady)
        return now->ninsns;
    return MIN(now->ninsns, tf_walker_next_bound(walker, now->at) - now->at);
}

static uint32_t prefix_in_code(const bool *code, const struct tf_walk_event *event)
{
    uint32_t ninsns = 1;
    while (ninsns < event->ninsns && code[event->insns[ninsns]] == code[event->insns[0]])
        ninsns++;
    return ninsns;
}

/* Shortens the event to those of its first instructions that are all treated alike. */
static void cut(struct tf_walker *walker)
{
    const struct tf_selection *selection = walker->selection;
    struct tf_walk_event *now = &walker->now;
    if (walker->stacks && now->insns)
        now->ninsns = tf_stacks_prefix(walker->stacks, now);
    now->ninsns = prefix_in_window(walker);
    if (selection->code && now->insns)
        now->ninsns = prefix_in_code(selection->code, now);
    if (selection->inlined && now->insns)
        now->ninsns = prefix_in_code(selection->inlined, now);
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

/* All of the selection but its functions and code. */
static inline bool admit(struct tf_walker *walker)
{
    const struct tf_walk_event *now = &walker->now;
    if (walker->is_steady)
        return walker->is_admitted;
    if (!walker->shows_thread)
        return false;
    bool selectors_admit = true, is_in_window = tf_walker_is_in_window(walker, now->at);
    for (struct tf_selector *at = walker->selection->selectors; at; at = at->next)
        selectors_admit &= at->admit(at, now);
    if (now->ninsns) {
        walker->selectors_admit = selectors_admit;
        walker->nunsettled -= walker->nunsettled > 0;
        if (walker->stacks && walker->stacks->current->lost_level != TR_NONE)
            walker->nlost += selectors_admit && is_in_window ? now->ninsns : 0;
    }
    return selectors_admit && is_in_window;
}

static bool judge(struct tf_walker *walker, bool in_wanted_function)
{
    const struct tf_selection *selection = walker->selection;
    const struct tf_walk_event *now = &walker->now;
    bool admits = admit(walker);
    bool selected = admits && (in_wanted_function || now->joins || !selection->wanted);
    if (now->ninsns)
        selected &= tf_walker_is_in_mode(walker);
    if (selection->code && now->ninsns) {
        bool is_in_code = now->insns && selection->code[now->insns[0]];
        if (!now->is_kernel)
            walker->last_selected[now->thread] = is_in_code && admits;
        selected &= is_in_code;
    }
    if (selection->code && tr_step_kind(now->step) == TR_STEP_KERNEL)
        return selected && walker->last_selected[now->thread];

    /* A REP's iterations are a later step, by when its function may have returned. */
    if (may_repeat(walker->tables, now))
        walker->reps_selected[now->thread] = selected;
    if (tr_step_kind(now->step) == TR_STEP_REPS)
        return walker->reps_selected[now->thread];
    return selected || (tr_step_kind(now->step) == TR_STEP_THREAD && walker->shows_thread);
}

static inline bool visit(struct tf_walker *walker)
{
    const struct tf_walk_event *now = &walker->now;
    bool is_shown =
        now->selected || (!walker->selected_only &&
                          (walker->is_steady ? walker->is_admitted : walker->shows_thread));
    bool goes_on = !is_shown || walker->observer->visit(now, walker->observer->data);
    walker->retired[now->process] += now->ninsns;
    walker->nselected += now->selected ? now->ninsns : 0;
    return goes_on;
}

/* What has no instruction goes with the top frame's last. */
static bool is_in_wanted_copy(const struct tf_walker *walker)
{
    const struct tf_walk_event *now = &walker->now;
    uint32_t insn = now->insns ? now->insns[0] : tf_call_from(tf_stack_top(now->stack)).site;
    if (tr_step_kind(now->step) == TR_STEP_MARK && walker->held_mark.insn != TR_NONE)
        insn = walker->held_mark.insn;
    return tf_frames_wants_insn(walker->stacks, insn);
}

static bool show(struct tf_walker *walker)
{
    struct tf_walk_event *now = &walker->now;
    bool is_in_wanted = walker->stacks && (tf_stacks_begin(walker->stacks, now) ||
                                           (walker->stacks->inlined && is_in_wanted_copy(walker)));
    now->selected = judge(walker, is_in_wanted);
    bool goes_on = visit(walker);
    walker->too_deep = walker->stacks && !tf_stacks_end(walker->stacks, now);
    if (tr_step_kind(now->step) == TR_STEP_SWITCH)
        tf_turns_switch_stack(walker);
    return goes_on && !walker->too_deep;
}

static G_GNUC_NO_INLINE bool show_in_parts(struct tf_walker *walker)
{
    struct tf_walk_event *now = &walker->now;
    tr_step whole = now->step;
    for (uint32_t left = now->ninsns;; now->ninsns = left) {
        if (left > 1)
            cut(walker);
        left -= now->ninsns;
        if (now->insns)
            now->step = left ? tr_step_make(TR_STEP_BLOCK, tr_step_operand(whole)) : whole;
        else if (now->ninsns)
            now->step = tr_step_make(TR_STEP_GAP, now->ninsns);
        if (!show(walker))
            return false;
        if (!left)
            return true;
        now->offset += now->ninsns;
        now->at += now->ninsns;
        if (now->insns)
            now->insns += now->ninsns;
    }
}

/* As show(), for a whole block that leaves the stack, if there is one, as it is. */
static inline bool show_within(struct tf_walker *walker, struct tf_frame *top)
{
    struct tf_walk_event *now = &walker->now;
    if (top) {
        now->stack = &walker->stacks->current->stack;
        now->function = top->function;
        now->call = NULL;
    }
    now->selected = admit(walker) && tf_walker_is_in_mode(walker) &&
                    (!walker->selection->wanted || now->joins || (top && top->is_wanted));
    walker->reps_selected[now->thread] = now->selected;
    bool goes_on = visit(walker);
    if (top) {
        walker->stacks->current->stack.clock += now->selected ? now->ninsns * now->times : 0;
        top->last = now->insns[now->ninsns - 1];
    }
    return goes_on;
}

static void switch_lane(struct tf_walker *walker, uint32_t lane)
{
    const struct tf_selection *selection = walker->selection;
    struct tf_walk_event *now = &walker->now;
    tf_turns_stop(walker);
    now->thread = tr_lane_thread(lane);
    now->is_kernel = tr_lane_is_kernel(lane);
    now->step = tr_step_make(TR_STEP_THREAD, now->thread);
    bool is_numbered = !now->is_kernel || selection->with_kernel;
    now->process =
        is_numbered ? tr_lane_process(walker->tables, lane) : walker->tables->processes->len;
    walker->shows_thread =
        is_numbered && tf_selection_has_thread(selection, walker->tables, now->thread);
    walker->follows_thread =
        walker->shows_thread ||
        (is_numbered && walker->stacks && tf_selection_has_process(selection, now->process));
    walker->nunsettled = 0;
    tf_turns_start(walker);
}

static void load_other(struct tf_walker *walker, tr_step step)
{
    enum tr_step_kind kind = tr_step_kind(step);
    walker->now.insns = NULL;
    walker->now.ninsns = kind == TR_STEP_GAP ? tr_step_operand(step) : 0;
    if (kind == TR_STEP_THREAD)
        switch_lane(walker, tr_step_operand(step));
    if (walker->shows_thread &&
        (kind == TR_STEP_MARK || (walker->selection->selectors && tr_step_is_lone(step))))
        walker->nunsettled = SETTLING_NEVENTS;
}

static inline bool show_step(struct tf_walker *walker, tr_step step)
{
    struct tf_walk_event *now = &walker->now;
    now->step = step;
    now->offset = 0;
    if (tr_step_is_block(step)) {
        const struct tr_block *block = tr_block_at(walker->tables, tr_step_operand(step));
        now->insns = tr_block_insns(walker->tables, block);
        now->ninsns = block->length;
    } else {
        load_other(walker, step);
    }
    now->at = walker->retired[now->process];
    if (!walker->follows_thread) {
        walker->retired[now->process] += now->ninsns;
        return true;
    }
    if (!now->insns || walker->selection->code || walker->selection->inlined ||
        prefix_in_window(walker) < now->ninsns)
        return show_in_parts(walker);
    if (!walker->stacks)
        return show_within(walker, NULL);
    struct tf_frame *top = tf_frames_stays(walker->stacks, step);
    return top ? show_within(walker, top) : show_in_parts(walker);
}

static void hold_mark(struct tf_held_mark *held, const struct tr_steps *batch, size_t index)
{
    g_free(held->text);
    *held = (struct tf_held_mark){ true, batch->steps[index], batch->operands[index],
                                   g_strdup(batch->operands[index].text), TR_NONE };
    held->operand.text = held->text;
}

static bool show_held_mark(struct tf_walker *walker, tr_step next)
{
    struct tf_held_mark *held = &walker->held_mark;
    const struct tr_tables *tables = walker->tables;
    /* A chunk may end between the two, and the next starts by naming its thread. */
    if (!held->is_held || next == tr_step_make(TR_STEP_THREAD, walker->now.thread))
        return true;
    held->is_held = false;
    if (tr_step_is_block(next))
        held->insn = *tr_block_insns(tables, tr_block_at(tables, tr_step_operand(next)));
    struct tr_steps alone = { &held->step, 1, .operands = &held->operand };
    walker->now.batch = &alone;
    walker->now.index = 0;
    bool goes_on = show_step(walker, held->step);
    walker->now.batch = NULL;
    return goes_on;
}

static bool show_holding_marks(struct tf_walker *walker, const struct tr_steps *batch)
{
    for (size_t i = 0; i < batch->nsteps; i++) {
        if (!show_held_mark(walker, batch->steps[i]))
            return false;
        walker->now.batch = batch;
        walker->now.index = i;
        if (tr_step_kind(batch->steps[i]) == TR_STEP_MARK && walker->follows_thread)
            hold_mark(&walker->held_mark, batch, i);
        else if (!show_step(walker, batch->steps[i]))
            return false;
    }
    return true;
}

static bool show_batch(struct tf_walker *walker, const struct tr_steps *batch)
{
    bool goes_on = true;
    walker->now.batch = batch;
    for (size_t i = 0; goes_on && i < batch->nsteps; i++) {
        walker->now.index = i;
        goes_on = show_step(walker, batch->steps[i]);
    }
    walker->now.batch = NULL;
    return goes_on;
}

bool tf_walker_show(struct tf_walker *walker, const struct tr_steps *batch)
{
    return walker->selection->inlined ? show_holding_marks(walker, batch)
                                      : show_batch(walker, batch);
}

bool tf_walker_show_step(struct tf_walker *walker, tr_step step)
{
    return show_batch(walker, &(struct tr_steps){ &step, .nsteps = 1 });
}

bool tf_walker_show_path(struct tf_walker *walker, const struct tr_path *path, uint64_t times)
{
    walker->now.times = times;
    bool goes_on = show_batch(walker, &(struct tr_steps){ path->steps, .nsteps = path->nsteps });
    walker->now.times = 1;
    return goes_on;
}
