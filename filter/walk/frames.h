/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bookkeeping under stacks.c: each thread's stacks, with their frames and physical frames. */
#ifndef FILTER_WALK_FRAMES_H
#define FILTER_WALK_FRAMES_H

#include "common/pairs.h"
#include "stacks.h"

/* How control reached the next instruction. */
enum tf_transfer_kind {
    TF_TRANSFER_OTHER, /* by a return, an unwinding, the kernel, or from unlogged code */
    TF_TRANSFER_JUMP,  /* or by falling through */
    TF_TRANSFER_CALL,
    TF_TRANSFER_UNSEEN_CALL, /* of unlogged code or the kernel */
};

/* What catch_up.c is unsure of in one physical frame, and so in all above it. */
struct tf_doubt {
    enum tf_doubt_kind {
        TF_DOUBTS_NOTHING,
        TF_DOUBTS_LAST,   /* the top frame's last instruction */
        TF_DOUBTS_VISITS, /* that of the frame at depth `anchor`, and nameless code above it */
        TF_DOUBTS_CHAIN,  /* the whole chain */
    } kind;
    uint32_t chunk;  /* in which it arose */
    uint32_t nbases; /* how many physical frames lie below that one */
    uint32_t anchor;
    bool had_no_chain;
};

/* A call stack, and what is needed to keep it up to date. */
struct tf_stack_state {
    struct tf_call_stack stack;
    uint32_t capacity; /* of its frames */
    uint32_t base;     /* how many frames lie below the top physical frame's chain */
    uint32_t *bases;   /* the same for each lower physical frame */
    uint32_t nbases, bases_capacity;
    enum tf_transfer_kind transfer;
    uint32_t nhandlers; /* signal handlers in progress, this one included */
    uint32_t id;        /* shared with no other stack that exists at the same time */
    struct tf_stack_state *interrupted;
    struct tf_doubt doubt;
};

struct tf_stacks {
    struct tf_functions *functions;
    const bool *wanted;
    const struct tf_observer *observer;
    const uint64_t *retired;
    struct tf_stack_state **threads, *current;
    struct tr_pairs ids;    /* by thread and number of handlers */
    struct tr_pairs active; /* by stack and function: how many frames it has there */
    size_t nphysical;       /* physical frames, in all threads */
    bool *crosses;          /* by block: whether it crosses into another function */
    uint32_t *stays_in;     /* by block: a function that it was seen to carry on, or 0 */
    struct tf_call call;
    uint64_t finished_clocks; /* the sum over the stacks that have ended */
    bool is_lost;             /* an outline could not be followed */
};

/*
 * The fast path for most steps: the top frame, if the step is a block that is known to change
 * nothing but that frame's `last` and its stack's `clock`. Otherwise NULL.
 */
static inline struct tf_frame *tf_frames_stays(const struct tf_stacks *stacks, tr_step step)
{
    const struct tf_stack_state *state = stacks->current;
    if (tr_step_kind(step) > TR_STEP_BLOCK_TAKEN || state->transfer != TF_TRANSFER_JUMP)
        return NULL;
    struct tf_frame *top = &state->stack.frames[state->stack.depth - 1];
    return top->function == stacks->stays_in[tr_step_operand(step)] ? top : NULL;
}

/* Makes an empty stack the thread's own and the current one, setting aside any that it had. */
void tf_frames_start_stack(struct tf_stacks *stacks, uint32_t thread);
/* Ends the current stack. The one it interrupted, or NULL, takes its place. */
void tf_frames_finish_stack(struct tf_stacks *stacks);

void tf_frames_push_physical(struct tf_stacks *stacks);
/* Too many is no error: a forked child returns from calls made before the trace knew it. */
void tf_frames_pop_physical(struct tf_stacks *stacks, uint32_t nphysical);

void tf_frames_init(struct tf_stacks *stacks);
bool tf_frames_is_active(struct tf_stacks *stacks, uint32_t function);
struct tf_frame *tf_frames_push(struct tf_stacks *stacks, uint32_t function, struct tf_call call);
/* Ends frames until `depth` are left. */
void tf_frames_unwind(struct tf_stacks *stacks, uint32_t depth);

#endif
