/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Walk events: what a walk shows of each step. */
#ifndef FILTER_WALK_EVENT_H
#define FILTER_WALK_EVENT_H

#include <glib.h>

#include "libtrace/packed/decoder.h"

struct tf_call {
    uint32_t caller; /* a function; TR_NONE at the root of a thread or signal handler */
    uint32_t site;   /* the call site: the caller's last instruction, or TR_NONE */
};

/* A function that has started and not yet returned. One that made a tail call is still active. */
struct tf_frame {
    uint32_t function;
    struct tf_call call;
    uint32_t last;         /* its latest instruction, or TR_NONE */
    uint64_t tag;          /* for an observer's own use; it starts as 0 */
    uint64_t since;        /* its stack's `clock` when it started */
    uint64_t kernel_since; /* and its `kernel_clock` */
    uint32_t outer;        /* the depth of the same function's next frame further down, or 0 */
    bool is_recursive;     /* there is one */
    /* The rest is private to the walk. */
    bool is_wanted; /* it, or a caller, was chosen with --function */
    bool has_wanted_caller;
    bool is_trampoline; /* a PLT stub or the resolver */
    bool is_binding;    /* a stub on its way to the resolver */
    bool is_repeat;     /* a tail call to a function that its chain holds already */
    uint32_t level;     /* how many physical frames lie below its own */
    uint32_t active_row;
    uint32_t context; /* see contexts.h */
};

/* The call stack of a thread, a coroutine or a signal handler. Unlogged code is never on it. */
struct tf_call_stack {
    struct tf_frame *frames; /* the root first */
    uint32_t depth;
    uint32_t thread;       /* that runs it, or last did */
    uint64_t clock;        /* selected instructions that retired on it before the present event */
    uint64_t kernel_clock; /* those that selected TR_STEP_KERNELs counted on it */
};

/*
 * One step, or part of one: an executed block or a gap is cut where the selection or the function
 * changes. A part keeps its block's number, so take its instructions from `insns`, not from the
 * block. Only a block's last part is of kind taken, call or return. A TR_STEP_THREAD precedes a
 * thread's steps, and its operand is the thread whichever the lane.
 */
struct tf_walk_event {
    tr_step step;
    uint32_t thread, process;
    uint32_t ninsns;       /* that retire in this event, logged or not */
    const uint32_t *insns; /* of a block; NULL for other steps */
    uint32_t offset;       /* how many instructions of the block or gap precede this part */
    uint64_t at;           /* how many instructions its process retired before, selected or not */
    uint64_t times;        /* 1, unless the observer takes repeats */
    bool selected;
    bool is_kernel; /* it is in the kernel's lane */
    bool joins;     /* --with-threads takes it, as another thread is in the function or region */
    const struct tr_steps *batch; /* with `index`, for the functions below */
    size_t index;
    /* Only in a walk with stacks. The last two are set only when instructions retire. */
    const struct tf_call_stack *stack;
    uint32_t function;          /* the top of the stack, or TF_UNLOGGED in a gap */
    const struct tf_call *call; /* NULL unless this event starts a call of that function */
    bool follows_gap;           /* of a TR_STEP_KERNEL: unlogged code caused it */
    bool enters_stub; /* in a gap: it also starts the top frame, which stands for a GOT slot */
};

/* Returns false to end the walk early, which is no failure. */
typedef bool tf_event_visitor(const struct tf_walk_event *event, void *data);

/* `frame` is the top of `stack`. It starts, or ends, just before instruction number `at`. */
typedef void tf_frame_visitor(struct tf_frame *frame, const struct tf_call_stack *stack,
                              uint64_t at, void *data);

/* A walk's callbacks. They see the events of the selected threads, even unselected events. */
struct tf_observer {
    tf_event_visitor *visit;
    /* Optional. Every frame ends, at the latest when the walk does. */
    tf_frame_visitor *enter, *leave;
    bool needs_stacks; /* implied by either of those */
    bool needs_sites;  /* or else call sites and frames' `last` may be wrong, which is quicker */
    bool needs_accesses;
    bool needs_marks; /* even those before the window */
    /*
     * What has run before in the same calling context may be shown later, all at once, with `times`
     * set and no valid `thread`, `process` or `at`. Frames then start and end more often than they
     * did, so only their clocks count. Marks and lone steps come in order.
     */
    bool takes_repeats;
    /*
     * With repeats: a span's blocks may be shown as one event if they are selected, and else not at
     * all. Its `insns` has only their last instruction, and its `offset` is not valid.
     */
    bool takes_spans;
    bool takes_totals; /* of the steps between marks and kernel steps, it may be shown just a gap */
    bool ends_at_switches; /* frames end when their stack is suspended, and start again later */
    uint64_t *state;       /* optional: all that it remembers of order, which a repeat restores */
    /* Optional, by instruction: a site that may stand for it, and is in the same inlined copy. */
    const uint32_t *like_sites;
    void *data;
};

/* The operand of a TR_STEP_MARK whose type has one. */
static inline const struct tr_mark_operand *tf_event_operand(const struct tf_walk_event *event)
{
    return &event->batch->operands[event->index];
}

/* The instructions that a selected TR_STEP_KERNEL counts, in all its `times`. Otherwise 0. */
static inline uint64_t tf_event_kernel_work(const struct tf_walk_event *event)
{
    bool counts = event->selected && tr_step_kind(event->step) == TR_STEP_KERNEL;
    return counts ? tr_kernel_step_of(event->step).ninsns * event->times : 0;
}

/* All of the block's accesses. The event's own have an `insn` in [offset, offset + ninsns). */
static inline const struct tr_access *tf_event_accesses(const struct tf_walk_event *event,
                                                        size_t *naccesses)
{
    const uint32_t *first = event->batch->first_access;
    *naccesses = first ? first[event->index + 1] - first[event->index] : 0;
    return *naccesses ? event->batch->accesses + first[event->index] : NULL;
}

/* NULL when the stack is empty. */
static inline const struct tf_frame *tf_stack_top(const struct tf_call_stack *stack)
{
    return stack->depth ? &stack->frames[stack->depth - 1] : NULL;
}

/* The call that a frame, which may be NULL, would make now. */
static inline struct tf_call tf_call_from(const struct tf_frame *caller)
{
    return caller ? (struct tf_call){ caller->function, caller->last }
                  : (struct tf_call){ TR_NONE, TR_NONE };
}

#endif
