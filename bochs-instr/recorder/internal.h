/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recorder's state, for its own files. */
#ifndef INSTR_RECORDER_INTERNAL_H
#define INSTR_RECORDER_INTERNAL_H

#include "bochs-instr/symbols/address_space.h"
#include "recorder.h"
#include "regions.h"
#include "stack.h"

struct tr_tracked_process {
    struct tr_process process;
    uint32_t number; /* TR_NONE until it is in the trace */
    uint32_t epoch;  /* unique to this process and the present meaning of its addresses */
    struct tr_layout *layout;
    uint64_t count;        /* of its instructions, while another process runs */
    unsigned edges_passed; /* odd inside a window */
    bool is_started;       /* by a client request */
};

#define TR_PARKED_MAX_ACCESSES 16 /* a gather's */

/* What a REP or gather had done when it was interrupted. It counts once the instruction retires. */
struct tr_parked {
    uint64_t vaddr;
    unsigned nhandlers, naccesses;
    enum tr_access_style style;
    struct tr_access accesses[TR_PARKED_MAX_ACCESSES];
};

struct tr_task {
    struct tr_tracked_process *process;
    uint32_t number;
    struct tr_stack stack;
    struct tr_regions regions;
    GArray *parked; /* struct tr_parked, innermost handler's last */
};

enum tr_effect { TR_NO_EFFECT, TR_CALLS, TR_RETURNS, TR_JUMPS_INDIRECTLY };

/* Consecutive instructions that are all logged or all unlogged. */
struct tr_stretch {
    uint32_t block; /* TR_NONE when unlogged */
    uint16_t length;
    uint16_t effect; /* enum tr_effect, of the last one */
};

/* What leaving a piece at a slot comes to, while the epoch stays the same. */
struct tr_exit {
    uint32_t epoch;
    struct tr_stretch stretch;
};

/* The same for a logged mark at a slot. */
struct tr_marked_exit {
    uint32_t epoch;
    uint32_t previous; /* slot, or TR_NONE */
    uint32_t block;      /* of the mark alone */
};

struct tr_slots;

struct tr_scope {
    GArray *edges; /* uint64_t: where each window starts and ends, after merging */
    uint64_t max_instructions;
    uint64_t others_count; /* the instructions of all processes but the running one */
    unsigned nprocesses_with_edges, most_edges_passed;
    bool only_regions, has_entered_region, windows_are_done;
};

struct tr_recorder {
    struct tr_exit *exits; /* by slot: one of the two tables below */
    struct tr_task *task;  /* the one running */
    uint32_t epoch;        /* its process's */
    uint64_t count;        /* of instructions so far */
    uint64_t edge;         /* the count at which a window starts or ends, or the limit */
    uint64_t careful_from; /* the count from which each piece takes the slow way */
    uint64_t reps_ahead;   /* iterations of the piece that is still running */
    uint64_t next_sp;      /* from TR_EVENT_STACK */
    struct {
        struct tr_mark_name *name; /* NULL unless the running piece ends in a mark */
        enum tr_mark_type type;
        struct tr_mark_operand operand;
    } mark;
    enum tr_access_style style; /* of the last staged access that was not TR_STYLE_MERGED */
    unsigned styled_insn;       /* its instruction's place in the running piece plus 1, or 0 */
    uint64_t clock_reads;

    struct tr_scope scope;
    struct tr_exit *logging_exits, *muted_exits;
    struct tr_marked_exit *marked_exits; /* by slot; NULL until a mark is logged */
    struct tr_slots *slots;
    struct tr_catalog *catalog;
    GPtrArray *processes, *tasks;
    uint32_t last_epoch;

    _Atomic uint64_t progress;
    _Atomic bool stopped;
    struct tr_step_buffer out;
};

/* In consume.c. */
void tr_recorder_switch(struct tr_recorder *r, struct tr_task *task);

/* In usual.c. Takes tokens for as long as they need nothing special, and returns the next. */
const struct tr_event *tr_recorder_take_usual(struct tr_recorder *r, const struct tr_event *event,
                                              const struct tr_event *end);

/* In scope.c. */
void tr_scope_init(struct tr_scope *scope, const struct tr_settings *settings);
void tr_scope_clear(struct tr_scope *scope);
/* Sets `edge` and `exits`. */
void tr_scope_update(struct tr_recorder *r);
void tr_scope_switch(struct tr_recorder *r, struct tr_task *task);
/* An instruction is about to retire at `edge`. Returns false if the recording stops instead. */
bool tr_scope_cross_edge(struct tr_recorder *r);

/* In staging.c: the data accesses of the running piece. */
void tr_staging_add(struct tr_recorder *r, uint32_t detail, uint64_t vaddr);
void tr_staging_iterate(struct tr_recorder *r, unsigned insn, uint64_t iterations);
/* The piece, which starts at `vaddr`, is over. Its first instruction may have started before. */
void tr_staging_unpark(struct tr_recorder *r, uint64_t vaddr);
/* The piece stopped at this instruction, and all before it have retired. */
void tr_staging_cut(struct tr_recorder *r, unsigned insn, uint64_t vaddr);

/* A token's detail is the shape of its access, unless it has a style. */
G_STATIC_ASSERT((int)TR_DETAIL_KIND_SHIFT == (int)TR_SHAPE_KIND_SHIFT);
G_STATIC_ASSERT((int)TR_DETAIL_NBYTES_SHIFT == (int)TR_SHAPE_NBYTES_SHIFT);

/* In slots.c: the decoded instruction in each slot. */
struct tr_slots *tr_slots_new(void);
void tr_slots_free(struct tr_slots *slots);
void tr_slots_define(struct tr_slots *slots, const struct tr_superblock *superblock);
/* The last slot before `vaddr` in the piece that starts at `first`, or TR_NONE. */
uint32_t tr_slots_last_before(const struct tr_slots *slots, uint32_t first, uint64_t vaddr);
/* The slot before this one in its piece, or TR_NONE. */
uint32_t tr_slots_previous(const struct tr_slots *slots, uint32_t slot);
uint64_t tr_slots_superblock_vaddr(const struct tr_slots *slots, uint32_t slot);
/* The number of instructions from the start of the piece up to and including this slot. */
unsigned tr_slots_length(const struct tr_slots *slots, uint32_t last);
/* Splits the instructions from `start` up to `end` of the piece that holds `last` into stretches,
 * defining what they need in the trace. Returns how many. */
unsigned tr_slots_stretches(const struct tr_recorder *r, uint32_t last, unsigned start,
                            unsigned end, struct tr_stretch stretches[TR_SUPERBLOCK_MAX_LENGTH]);
/* The run of this slot's instruction alone, or TR_NONE when that is out of range. */
uint32_t tr_slots_lone_block(const struct tr_recorder *r, uint32_t number);

#endif
