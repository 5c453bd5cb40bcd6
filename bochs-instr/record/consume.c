/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tokens in, steps out. All that is done for each piece of code that runs is here. */
#include "internal.h"

/* For a stretch that ends where the stack pointer was not seen: no frame lies below it. */
#define UNSEEN_SP 0

static inline void retire_unlogged(struct tr_recorder *r, struct tr_stretch stretch, uint64_t sp)
{
    struct tr_stack *stack = &r->task->stack;
    bool calls = stretch.effect == TR_CALLS;
    r->out.gap += stretch.length;
    tr_stack_unwind(stack, &r->out, sp + calls);
    if (calls)
        tr_stack_push(stack, sp, false);
}

static inline void retire_logged(struct tr_recorder *r, struct tr_stretch stretch, bool taken,
                                 uint64_t sp)
{
    struct tr_stack *stack = &r->task->stack;
    if (G_UNLIKELY(!stack->top->shown)) {
        stack->top->shown = true;
        tr_outbox_put(&r->out, TR_STEP_ENTER, 0);
    }
    if (stretch.effect == TR_CALLS) {
        tr_stack_unwind(stack, &r->out, sp + 1);
        tr_outbox_put(&r->out, TR_STEP_RUN_CALL, stretch.run);
        tr_stack_push(stack, sp, true);
        return;
    }
    bool returns = stretch.effect == TR_RETURNS && stack->top->sp < sp;
    stack->top -= returns;
    tr_outbox_put(&r->out, returns ? TR_STEP_RUN_RETURN : TR_STEP_RUN + taken, stretch.run);
    tr_stack_unwind(stack, &r->out, sp);
}

static inline void retire(struct tr_recorder *r, struct tr_stretch stretch, bool taken, uint64_t sp)
{
    r->count += stretch.length;
    if (stretch.run == TR_NONE)
        retire_unlogged(r, stretch, sp);
    else
        retire_logged(r, stretch, taken, sp);
}

static void choose_care(struct tr_recorder *r)
{
    bool now = r->reps_ahead || r->stopped || r->task->stack.handlers->len ||
               r->max_instructions < TR_PIECE_MAX_LENGTH;
    r->careful_from = now ? 0 : r->max_instructions - TR_PIECE_MAX_LENGTH;
}

/* Retires what fits under the limit. Returns the effect of the last instruction. */
static enum tr_effect retire_anew(struct tr_recorder *r, uint32_t slot, bool taken, uint64_t sp)
{
    unsigned whole = tr_slots_length(r->slots, slot);
    unsigned length = MIN(whole, r->max_instructions - r->count);
    struct tr_stretch stretches[TR_PIECE_MAX_LENGTH];
    unsigned nstretches =
        tr_slots_stretches(r->slots, slot, length, r->task->process, r->out.writer, stretches);
    r->stopped = length < whole || tr_writer_error(r->out.writer);
    if (nstretches == 1 && length == whole)
        r->exits[slot] = (struct tr_exit){ r->epoch, stretches[0] };

    for (unsigned i = 0; i < nstretches; i++) {
        bool is_last = i + 1 == nstretches && length == whole;
        retire(r, stretches[i], is_last && taken, is_last ? sp : UNSEEN_SP);
    }
    return nstretches ? stretches[nstretches - 1].effect : TR_NO_EFFECT;
}

static void add_reps_ahead(struct tr_recorder *r)
{
    r->out.reps += r->reps_ahead;
    r->reps_ahead = 0;
}

static G_GNUC_NO_INLINE void retire_with_care(struct tr_recorder *r, uint32_t slot, bool taken,
                                              uint64_t sp)
{
    if (r->stopped)
        return;
    struct tr_exit exit = r->exits[slot];
    enum tr_effect effect = exit.stretch.effect;
    if (exit.epoch == r->epoch && exit.stretch.length <= r->max_instructions - r->count)
        retire(r, exit.stretch, taken, sp);
    else
        effect = retire_anew(r, slot, taken, sp);
    add_reps_ahead(r);
    if (sp != UNSEEN_SP && r->task->stack.handlers->len)
        tr_stack_check_handlers(&r->task->stack, &r->out, sp, effect == TR_JUMPS_INDIRECTLY);
    choose_care(r);
}

static void cut(struct tr_recorder *r, uint32_t first, uint64_t vaddr)
{
    uint32_t last = tr_slots_last_before(r->slots, first, vaddr);
    if (last != TR_NONE)
        retire_with_care(r, last, false, UNSEEN_SP);
    else
        add_reps_ahead(r);
}

static void define(struct tr_recorder *r, struct tr_piece *piece)
{
    tr_slots_define(r->slots, piece);
    for (unsigned i = 0; i < piece->length; i++)
        r->exits[piece->insns[i].slot].epoch = 0;
    g_free(piece);
}

void tr_recorder_switch(struct tr_recorder *r, struct tr_task *task)
{
    if (task != r->task)
        tr_outbox_put(&r->out, TR_STEP_THREAD, task->number);
    r->task = task;
    r->epoch = task->process->epoch;
    choose_care(r);
}

static G_GNUC_NO_INLINE void take_rare_token(struct tr_recorder *r, enum tr_token_kind kind,
                                             uint32_t slot, uint64_t value)
{
    if (kind == TR_TOKEN_PIECE)
        define(r, (struct tr_piece *)value);
    if (kind == TR_TOKEN_PIECE || r->stopped)
        return;
    struct tr_place place = { value, r->next_sp };
    switch (kind) {
    case TR_TOKEN_CUT:
        cut(r, slot, value);
        break;
    case TR_TOKEN_REPS:
        r->reps_ahead += value;
        break;
    case TR_TOKEN_THREAD:
        tr_recorder_switch(r, (struct tr_task *)value);
        break;
    case TR_TOKEN_STACK:
        r->next_sp = value;
        break;
    case TR_TOKEN_RESUME:
        tr_stack_resume(&r->task->stack, &r->out, place);
        break;
    default:
        r->task->stack.left_at = place;
        r->task->stack.state = kind == TR_TOKEN_SYSCALL ? TR_IN_SYSTEM_CALL : TR_INTERRUPTED;
    }
    choose_care(r);
}

void tr_recorder_consume(void *context, const struct tr_token *tokens, size_t ntokens)
{
    struct tr_recorder *r = context;
    for (const struct tr_token *token = tokens; token < tokens + ntokens; token++) {
        enum tr_token_kind kind = token->head & ((1U << TR_TOKEN_KIND_BITS) - 1);
        uint32_t slot = token->head >> TR_TOKEN_KIND_BITS;
        const struct tr_exit *exit = &r->exits[slot];
        if (G_UNLIKELY(kind > TR_TOKEN_TAKEN))
            take_rare_token(r, kind, slot, token->value);
        else if (G_UNLIKELY(exit->epoch != r->epoch || r->count >= r->careful_from))
            retire_with_care(r, slot, kind == TR_TOKEN_TAKEN, token->value);
        else
            retire(r, exit->stretch, kind == TR_TOKEN_TAKEN, token->value);
    }
    r->progress = r->count;
    if (tr_writer_error(r->out.writer))
        r->stopped = true;
}
