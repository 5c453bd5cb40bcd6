/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bookkeeping under stacks.c: each thread's stacks, with their frames and activations. */
#ifndef TR_FRAMES_H
#define TR_FRAMES_H

#include "pairs.h"
#include "stacks.h"

/* How control reached the next instruction. */
enum tr_arrival {
    TR_ARRIVED_SOMEHOW, /* by a return, an unwinding, the kernel, or from unlogged code */
    TR_ARRIVED_BY_JUMP, /* or by falling through */
    TR_ARRIVED_BY_CALL,
    TR_ARRIVED_BY_UNSEEN_CALL, /* of unlogged code or the kernel */
};

struct tr_frames {
    struct tr_call_stack stack;
    uint32_t capacity; /* of its activations */
    uint32_t base;     /* how many of them lie below the top frame; the rest are a tail chain */
    uint32_t *bases;   /* of the lower frames */
    uint32_t nbases, bases_capacity;
    enum tr_arrival arrival;
    uint32_t nhandlers; /* in progress, this one included */
    uint32_t id;        /* shared with no other stack that exists at the same time */
    struct tr_frames *interrupted;
};

struct tr_stacks {
    struct tr_functions *functions;
    const bool *wanted;
    const struct tr_observer *observer;
    const uint64_t *retired;
    struct tr_frames **threads, *current;
    struct tr_pairs ids;    /* by thread and number of handlers */
    struct tr_pairs census; /* by stack and function: how often it is active */
    size_t nframes;
    bool *falls_through; /* by run: whether it crosses into another function */
    struct tr_call call;
};

/* Makes an empty stack the thread's own and the current one, setting aside any that it had. */
void tr_frames_start(struct tr_stacks *stacks, uint32_t thread);
/* Ends the current stack. The one it interrupted, or NULL, takes its place. */
void tr_frames_finish(struct tr_stacks *stacks);

void tr_frames_push(struct tr_stacks *stacks);
/* A frame that is not there was pushed before the trace knew the thread, as in a forked child. */
void tr_frames_pop(struct tr_stacks *stacks, uint32_t nframes);

void tr_frames_init_census(struct tr_stacks *stacks);
bool tr_frames_is_active(struct tr_stacks *stacks, uint32_t function);
struct tr_activation *tr_frames_activate(struct tr_stacks *stacks, uint32_t function,
                                         struct tr_call call);
/* Ends activations until `depth` are left. */
void tr_frames_unwind(struct tr_stacks *stacks, uint32_t depth);

#endif
