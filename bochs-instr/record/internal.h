/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recorder's state, for its own files. */
#ifndef TR_RECORD_INTERNAL_H
#define TR_RECORD_INTERNAL_H

#include "layout.h"
#include "recorder.h"
#include "stack.h"

struct tr_process {
    struct tr_space space;
    uint32_t number; /* TR_NONE until it is in the trace */
    uint32_t epoch;  /* unique to this process and the present meaning of its addresses */
    struct tr_layout *layout;
};

struct tr_task {
    struct tr_process *process;
    uint32_t number;
    struct tr_stack stack;
};

enum tr_effect { TR_NO_EFFECT, TR_CALLS, TR_RETURNS, TR_JUMPS_INDIRECTLY };

/* Consecutive instructions that are all logged or all unlogged. */
struct tr_stretch {
    uint32_t run; /* TR_NONE when unlogged */
    uint16_t length;
    uint16_t effect; /* enum tr_effect, of the last one */
};

/* What leaving a piece at a slot comes to, while the epoch stays the same. */
struct tr_exit {
    uint32_t epoch;
    struct tr_stretch stretch;
};

struct tr_slots;

struct tr_recorder {
    struct tr_exit *exits; /* by slot */
    struct tr_task *task;  /* the one running */
    uint32_t epoch;        /* its process's */
    uint64_t count;        /* of instructions so far */
    uint64_t careful_from; /* the count from which each piece takes the slow way */
    uint64_t reps_ahead;   /* iterations of the piece that is still running */
    uint64_t next_sp;      /* from TR_TOKEN_STACK */
    uint64_t max_instructions;

    struct tr_slots *slots;
    struct tr_catalog *catalog;
    GPtrArray *processes, *tasks;
    uint32_t last_epoch;

    _Atomic uint64_t progress;
    _Atomic bool stopped;
    struct tr_outbox out;
};

/* In consume.c. */
void tr_recorder_switch(struct tr_recorder *r, struct tr_task *task);

/* In slots.c: the decoded instruction in each slot. */
struct tr_slots *tr_slots_new(void);
void tr_slots_free(struct tr_slots *slots);
void tr_slots_define(struct tr_slots *slots, const struct tr_piece *piece);
/* The last slot before `vaddr` in the piece that starts at `first`, or TR_NONE. */
uint32_t tr_slots_last_before(const struct tr_slots *slots, uint32_t first, uint64_t vaddr);
/* The number of instructions from the start of the piece up to and including this slot. */
unsigned tr_slots_length(const struct tr_slots *slots, uint32_t last);
/* Splits the first `length` instructions of the piece that holds `last` into stretches, defining
 * what they need in the trace. Returns how many. */
unsigned tr_slots_stretches(struct tr_slots *slots, uint32_t last, unsigned length,
                            const struct tr_process *process, struct tr_writer *writer,
                            struct tr_stretch stretches[TR_PIECE_MAX_LENGTH]);

#endif
