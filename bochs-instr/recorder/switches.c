/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Where a thread lands when its stack pointer leaps: further up its own stack, in a suspended one,
 * in one that has moved, or in a new one. No library is known by name. docs/stacks.md has the
 * rules.
 */
#include "internal.h"

#define MAX_CANDIDATES 8
#define TRANSIT_NEXITS 4 /* a switch ends in a jump sooner than this; an alloca need not */
#define RETURN_SLACK 8   /* code that was jumped to may return, to an address put there for it */

struct landing {
    struct tb_stack *stack; /* NULL when there is none */
    unsigned tier;
    struct tb_frame *top; /* the frame that goes on */
    enum { NOWHERE, WITHIN, MOVED, RETURNED } kind;
};

static bool holds(const struct tb_tier *tier, uint64_t sp)
{
    return sp <= tier->origin + (tier->kind == TB_TIER_CALLED ? 0 : RETURN_SLACK);
}

static struct tb_frame *frame_above(struct tb_frame *frame, uint64_t sp)
{
    while (frame->sp < sp)
        frame--;
    return frame;
}

/* A place in the thread's own stack that needs no jump's target to be sure of. */
static struct tb_frame *land_nearby(const struct tb_task *task, uint64_t sp)
{
    const struct tb_stack *stack = task->stack;
    bool has_loaded = task->transit.has_loaded;
    for (unsigned i = stack->tiers->len; i-- > 0;) {
        const struct tb_tier *tier = tb_tier_at(stack, i);
        struct tb_frame *top = tb_top_of_tier(stack, i), *frame = frame_above(top, sp);
        if (holds(tier, sp) && (frame == top ? sp >= tier->low || (!has_loaded && top == stack->top)
                                             : sp - frame[1].sp <= TB_NEAR_NBYTES || !has_loaded))
            return frame;
        if (tier->kind == TB_TIER_CALLED && !tb_frame_is_base(top))
            break; /* it may be a coroutine that yields */
    }
    return NULL;
}

static struct landing land(struct tb_stack *stack, struct tb_registers at, bool follows_call)
{
    struct landing best = { 0 };
    for (unsigned i = stack->tiers->len; i-- > 0;) {
        const struct tb_tier *tier = tb_tier_at(stack, i);
        struct tb_frame *top = tb_top_of_tier(stack, i), *frame = frame_above(top, at.sp);
        if (holds(tier, at.sp) && frame < top && frame[1].return_vaddr == at.vaddr)
            return (struct landing){ stack, i, frame, RETURNED };
        /* Code that starts where an ended coroutine began is no landing. */
        bool is_within = at.sp < tier->origin &&
                         (frame == top ? at.sp >= tier->low : at.sp - frame[1].sp <= RETURN_SLACK);
        if (best.kind < MOVED && !tb_frame_is_base(top) && top->return_vaddr == at.vaddr)
            best = (struct landing){ stack, i, top - 1, MOVED };
        else if (!best.kind && (is_within || (follows_call && frame < top && holds(tier, at.sp))))
            best = (struct landing){ stack, i, frame, WITHIN };
    }
    return best;
}

static void prefer(struct landing *best, struct landing other)
{
    if (other.kind > best->kind)
        *best = other;
}

/* A stack that no word has led to yet may have moved while its thread was away, as when Go grows
 * the stack of a call from one of C's threads. */
static struct landing land_in_last_left(const struct tb_task *task, struct tb_registers at)
{
    struct tb_stack *left;
    if (!task->transit.word ||
        !tb_suspended_below(&task->process->suspended, task->left_low, &left, 1) ||
        tb_top_tier(left)->low != task->left_low || left->tiers->len == 1)
        return (struct landing){ 0 };
    return land(left, at, false);
}

static struct landing find_landing(const struct tb_task *task, struct tb_registers at,
                                   bool follows_call)
{
    const struct tb_suspended *set = &task->process->suspended;
    struct tb_stack *candidates[MAX_CANDIDATES],
        *named = tb_suspended_by_word(set, task->transit.word);
    struct landing best = named ? land(named, at, follows_call) : (struct landing){ 0 };
    bool trusts_word = set->moves_stacks && task->transit.word;
    if (best.kind == RETURNED || (trusts_word && best.kind))
        return best;

    /* Coroutines share return addresses, so one that fits shows a move only below a called tier. */
    struct landing own = land(task->stack, at, follows_call);
    if (own.kind != MOVED || own.tier + 1 < task->stack->tiers->len || !task->transit.has_loaded)
        prefer(&best, own);
    unsigned ncandidates = tb_suspended_below(set, at.sp, candidates, MAX_CANDIDATES);
    for (unsigned i = 0; i < ncandidates && best.kind != RETURNED; i++) {
        struct landing other = land(candidates[i], at, follows_call);
        if (other.kind == RETURNED || (other.kind == WITHIN && !trusts_word))
            prefer(&best, other);
    }
    return best.kind ? best : land_in_last_left(task, at);
}

static void run_on(struct tb_task *task, struct tb_stack *stack)
{
    task->stack = stack;
    stack->task = task;
}

static void start_stack(struct tb_recorder *r, uint64_t origin)
{
    r->task->left_low = tb_top_tier(r->task->stack)->low;
    tb_suspended_add(&r->task->process->suspended, r->task->stack, &r->out);
    run_on(r->task, tb_stack_new(origin));
}

/* Whether what was called from the landing's tier is still running, and could go on by itself. */
static bool leaves_coroutine(struct landing landing)
{
    const struct tb_stack *stack = landing.stack;
    bool has_frames = false;
    for (unsigned i = landing.tier + 1; i < stack->tiers->len; i++) {
        if (tb_tier_at(stack, i)->kind != TB_TIER_CALLED)
            return false;
        has_frames |= !tb_frame_is_base(tb_top_of_tier(stack, i));
    }
    return has_frames && landing.kind >= MOVED;
}

/* Suspends the landing's stack, whose thread goes on with the tiers above the landing. */
static void part_with_caller(struct tb_recorder *r, struct landing landing)
{
    struct tb_task *runner = landing.stack->task;
    tb_call_site_note(runner->process->call_sites,
                      tb_tier_at(landing.stack, landing.tier + 1)->vaddr, TB_SITE_SWITCHES);
    run_on(runner, tb_stack_split(landing.stack, landing.tier + 1));
    if (runner != r->task)
        tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_THREAD, runner->number));
    tb_step_buffer_put(&r->out,
                       tr_switch_make(TR_SWITCH_KEEP, tb_stack_count_shown(runner->stack)));
    tb_suspended_add(&runner->process->suspended, landing.stack, &r->out);
    if (runner != r->task)
        tb_step_buffer_put(&r->out, tr_step_make(TR_STEP_THREAD, r->task->number));
}

static void take_up(struct tb_recorder *r, struct tb_stack *stack)
{
    struct tb_suspended *set = &r->task->process->suspended;
    stack->task = r->task; /* which keeps it from being freed as the other takes its place */
    tb_suspended_add(set, r->task->stack, &r->out);
    tb_suspended_remove(set, stack, &r->out);
    r->task->stack = stack;
}

/* Returns false if the landing's stack is another thread's. */
static bool go_to(struct tb_recorder *r, struct landing landing, uint64_t sp)
{
    struct tb_task *task = r->task;
    struct tb_stack *stack = landing.stack;
    if (leaves_coroutine(landing) && !tb_stack_numbers_run_short(&r->stack_numbers)) {
        if (!stack->task)
            take_up(r, stack);
        part_with_caller(r, landing);
    }
    if (stack->task && stack->task != task)
        return false;
    if (!stack->task) {
        take_up(r, stack);
        task->process->suspended.moves_stacks |=
            landing.kind == MOVED && stack->word && stack->word == task->transit.word;
        tb_suspended_set_word(&task->process->suspended, stack, task->transit.word);
    }
    if (landing.kind == MOVED && task->transit.has_loaded)
        tb_stack_shift(stack, landing.tier, sp - task->word_nbytes - landing.top[1].sp);
    tb_stack_unwind(stack, &r->out, landing.top);
    return true;
}

/* A function may start right after a call that never returns. */
static bool is_return_address(const struct tb_process *process, uint64_t vaddr)
{
    return tb_call_site_has(process->call_sites, vaddr, TB_SITE_HAS_RUN) &&
           !tb_address_space_starts_function(process->space, vaddr);
}

/* Code has gone on at an address where no frame expected it. */
static void lose_if_return(struct tb_recorder *r, uint64_t vaddr)
{
    const struct tb_process *process = r->task->process;
    if (is_return_address(process, vaddr) &&
        !tb_call_site_has(process->call_sites, vaddr, TB_SITE_UNSTACKED))
        tb_step_buffer_put(&r->out, tr_switch_make(TR_SWITCH_LOST, 0));
}

/* A return to some other call shows that the stack's memory was replaced. */
static void end_return(struct tb_recorder *r, uint64_t vaddr)
{
    if ((uint32_t)vaddr != (uint32_t)r->task->returning_to)
        lose_if_return(r, vaddr);
    r->task->returning_to = 0;
}

static void go_to_unknown(struct tb_recorder *r, uint64_t sp)
{
    struct tb_task *task = r->task;
    /* An interpreter may load the stack pointer to extend its frame, as Java's does. */
    if (task->transit.has_loaded && tb_top_tier(task->stack)->low - sp > TB_NEAR_NBYTES) {
        start_stack(r, sp);
        tb_suspended_set_word(&task->process->suspended, task->stack, task->transit.word);
    } else {
        tb_stack_unwind(task->stack, &r->out, frame_above(task->stack->top, sp));
        tb_top_tier(task->stack)->origin = MAX(tb_top_tier(task->stack)->origin, sp);
    }
}

static void end_transit(struct tb_recorder *r, uint64_t vaddr)
{
    struct tb_task *task = r->task;
    struct tb_registers at = { vaddr, task->transit.to_sp };
    bool follows_call = is_return_address(task->process, vaddr);
    struct landing landing = find_landing(task, at, follows_call);
    if (!task->transit.has_loaded && landing.stack == task->stack && landing.kind == WITHIN)
        landing.kind = NOWHERE;
    if (!landing.kind || !go_to(r, landing, at.sp)) {
        go_to_unknown(r, at.sp);
        lose_if_return(r, vaddr);
    }
    task->transit = (struct tb_transit){ 0 };
}

void tb_switch_arrive(struct tb_recorder *r, uint64_t vaddr)
{
    if (r->task->returning_to)
        end_return(r, vaddr);
    else
        end_transit(r, vaddr);
}

void tb_switch_load(struct tb_task *task, uint64_t word, uint64_t from_sp)
{
    if (!task->transit.has_loaded)
        tb_top_tier(task->stack)->low = from_sp;
    task->transit = (struct tb_transit){ TRANSIT_NEXITS, true, word, .to_sp = 0 };
}

static bool settle_nearby(struct tb_recorder *r, uint64_t sp)
{
    struct tb_task *task = r->task;
    const struct tb_frame *frame = land_nearby(task, sp);
    if (!frame)
        return false;
    if (frame + 1 == task->stack->top)
        tb_call_site_note(task->process->call_sites, frame[1].return_vaddr, TB_SITE_UNSTACKED);
    tb_stack_unwind(task->stack, &r->out, frame);
    task->transit = (struct tb_transit){ 0 };
    return true;
}

bool tb_switch_call(struct tb_recorder *r, uint64_t sp, uint64_t return_vaddr)
{
    struct tb_task *task = r->task;
    struct tb_stack *stack = task->stack;
    uint64_t left_sp = tb_top_tier(stack)->low;
    if (settle_nearby(r, sp + task->word_nbytes))
        return true;
    if (!task->transit.has_loaded)
        left_sp = MIN(stack->top->sp, tb_top_tier(stack)->origin);
    task->transit = (struct tb_transit){ 0 };
    if (tb_call_site_has(task->process->call_sites, return_vaddr, TB_SITE_SWITCHES)) {
        tb_top_tier(stack)->low = left_sp;
        return false;
    }
    if (tb_top_tier(stack)->kind == TB_TIER_CALLED && tb_frame_is_base(stack->top)) {
        tb_stack_unwind(stack, &r->out, stack->top - 1);
        left_sp = tb_top_tier(stack)->low;
    }
    struct tb_tier tier = { TB_TIER_CALLED, .origin = sp + task->word_nbytes,
                            .vaddr = return_vaddr };
    tb_stack_push_tier(stack, tier, left_sp);
    return true;
}

void tb_switch_after_call(struct tb_recorder *r, uint64_t sp, uint64_t return_vaddr)
{
    start_stack(r, sp + r->task->word_nbytes);
    tb_stack_push(r->task->stack, (struct tb_frame){ sp, return_vaddr, false, 0 });
}

void tb_switch_leave(struct tb_recorder *r, enum tb_effect effect, uint64_t sp)
{
    struct tb_transit *transit = &r->task->transit;
    const struct tb_stack *stack = r->task->stack;
    const struct tb_tier *tier = tb_top_tier(stack);
    /* A return that ends no call has come by another stack, unless it ends what was jumped to. */
    bool is_stray = effect == TB_RETURNS && !transit->has_loaded && stack->top->sp >= sp &&
                    (sp <= tier->origin || !holds(tier, sp));
    if (!is_stray && settle_nearby(r, sp))
        return;
    if (effect != TB_NO_EFFECT)
        *transit = (struct tb_transit){ 1, transit->has_loaded, transit->word, .to_sp = sp };
    else if (stack->top->sp < sp || !holds(tier, sp))
        transit->nexits_left = TRANSIT_NEXITS;
    else if (!transit->nexits_left || !--transit->nexits_left)
        *transit = (struct tb_transit){ 0 };
}
