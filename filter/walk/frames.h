/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bookkeeping under stacks.c: each thread's stacks, with their frames and physical frames. */
#ifndef FILTER_WALK_FRAMES_H
#define FILTER_WALK_FRAMES_H

#include "common/pairs.h"
#include "stacks.h"

/* How control reached the next instruction. */
enum tf_transfer_kind {
    TF_TRANSFER_OTHER, /* by a return, an unwinding or the kernel */
    TF_TRANSFER_GAP,   /* from unlogged code */
    TF_TRANSFER_JUMP,  /* or by falling through */
    TF_TRANSFER_CALL,
    TF_TRANSFER_UNSEEN_CALL, /* of unlogged code or the kernel */
};

/* A call stack, and what is needed to keep it up to date. */
struct tf_stack_state {
    struct tf_call_stack stack;
    uint32_t capacity; /* of its frames */
    uint32_t level;    /* how many physical frames lie below the top one */
    enum tf_transfer_kind transfer;
    uint32_t lost_level; /* the lowest whose callers may be wrong, or TR_NONE */
    uint32_t nhandlers;  /* signal handlers in progress, this one included */
    uint32_t id;         /* shared with no other stack that exists at the same time */
    struct tf_stack_state *interrupted;
    /* So many frames have had nothing but callees since they got their `context`, in this epoch. */
    uint32_t nsettled, epoch;
};

/* What a whole block was seen to do, and so will do again. All is 0 until then. */
struct tf_habits {
    uint32_t stays_in; /* a function that it carries on, unless a call led to it */
    uint32_t starts;   /* the function that it starts when a call did */
    uint32_t last;     /* instruction */
    uint8_t length;
    bool ends_in_return;
    bool is_undivided; /* it crosses into no other function */
};

/* Where a thread's own stack stood as the kernel's lane began, whose frames go on top. */
struct tf_kernel_entry {
    bool is_open;
    uint32_t level;
    enum tf_transfer_kind transfer;
};

struct tf_stacks {
    struct tf_functions *functions;
    const bool *wanted;
    const struct tf_observer *observer;
    const uint64_t *retired;
    struct tf_stack_state **threads, *current;
    struct tf_kernel_entry *kernel_entries; /* by thread */
    GHashTable *suspended;       /* struct tf_stack_state, by the trace's number for it */
    uint32_t *nwanted_suspended; /* by process: those that are in a wanted function */
    uint32_t nkept;              /* physical frames that the next suspension leaves to the thread */
    GArray *free_ids;            /* uint32_t */
    uint32_t nids;
    struct tr_pairs active;   /* by stack and function: where its highest frame is */
    size_t nphysical;         /* physical frames, on all stacks */
    uint32_t *active_rows;    /* by function: its latest row in `active`, plus 1 */
    struct tf_habits *habits; /* by block */
    struct tf_call call;
    const bool *inlined; /* the selection's */
};

/* Whether an instruction, or TR_NONE, is in an inlined copy of a function that is wanted. */
static inline bool tf_frames_wants_insn(const struct tf_stacks *stacks, uint32_t insn)
{
    return stacks->inlined && insn != TR_NONE && stacks->inlined[insn];
}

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
    const struct tf_habits *habits = &stacks->habits[tr_step_operand(step)];
    return top->function == habits->stays_in && !habits->ends_in_return ? top : NULL;
}

/* Makes an empty stack the thread's own and the current one, setting aside any that it had. */
void tf_frames_start_stack(struct tf_stacks *stacks, uint32_t thread);
/* Ends the current stack. The one it interrupted, or NULL, takes its place. */
void tf_frames_finish_stack(struct tf_stacks *stacks);

/* Changes no frame. */
static inline void tf_frames_set_level(struct tf_stacks *stacks, uint32_t level)
{
    stacks->nphysical = stacks->nphysical - stacks->current->level + level;
    stacks->current->level = level;
}

/* Too many is no error: a forked child returns from calls made before the trace knew it. */
void tf_frames_pop_physical(struct tf_stacks *stacks, uint32_t nphysical);

/* After a block step of this kind. */
static inline void tf_frames_end_block(struct tf_stacks *stacks, enum tr_step_kind kind)
{
    struct tf_stack_state *state = stacks->current;
    if (kind == TR_STEP_BLOCK_CALL) {
        tf_frames_set_level(stacks, state->level + 1);
        state->transfer = TF_TRANSFER_CALL;
    } else if (kind == TR_STEP_BLOCK_RETURN) {
        tf_frames_pop_physical(stacks, 1);
        state->transfer = TF_TRANSFER_OTHER;
    } else {
        state->transfer = TF_TRANSFER_JUMP;
    }
}

void tf_frames_init(struct tf_stacks *stacks);
void tf_frames_clear(struct tf_stacks *stacks);
/* How many frames have a lower level. */
uint32_t tf_frames_below(const struct tf_stack_state *state, uint32_t level);
/* Whether a wanted function is open on the stack, or under it if it is a handler's. */
bool tf_frames_is_wanted(const struct tf_stacks *stacks, const struct tf_stack_state *state);
bool tf_frames_is_active(struct tf_stacks *stacks, uint32_t function);
struct tf_frame *tf_frames_push(struct tf_stacks *stacks, uint32_t function, struct tf_call call);
/* The same for a frame that was on a stack before. What follows from its callers is made anew. */
struct tf_frame *tf_frames_push_copy(struct tf_stacks *stacks, const struct tf_frame *frame);
/* Shows the top frame to one of the observer's callbacks, if it has that one. */
void tf_frames_tell(const struct tf_stacks *stacks, tf_frame_visitor *visit);
/* Ends frames until `depth` are left. */
void tf_frames_unwind(struct tf_stacks *stacks, uint32_t depth);

#endif
