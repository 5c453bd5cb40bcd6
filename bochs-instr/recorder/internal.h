/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The recorder's state, for its own files. */
#ifndef BOCHS_INSTR_RECORDER_INTERNAL_H
#define BOCHS_INSTR_RECORDER_INTERNAL_H

#include "bochs-instr/ring/events.h"
#include "bochs-instr/symbols/address_space.h"
#include "call_sites.h"
#include "deadlines.h"
#include "pages.h"
#include "probes.h"
#include "recorder.h"
#include "rules.h"
#include "running_digest.h"
#include "spins.h"
#include "suspended.h"
#include "trials.h"

struct tb_process {
    struct tr_process row;
    uint32_t number;     /* TR_NONE until it is in the trace */
    uint32_t generation; /* of its mappings: renewed when they change, and never shared */
    struct tb_address_space *space;
    struct tb_call_sites *call_sites;
    struct tb_suspended suspended;
    struct tb_stack *inherited; /* the stack of the thread that forked it, until it has one */
    uint64_t inherited_sp;
    uint64_t count;             /* of its instructions, while another process runs */
    unsigned boundaries_passed; /* odd inside a window */
    bool is_started;            /* by Callgrind's or Cachegrind's client request */
};

#define TB_PATH_MAX_NINSNS (TR_PATH_MAX_STEPS * TB_SUPERBLOCK_MAX_LENGTH) /* if it has no gap */
#define TB_UNFINISHED_MAX_ACCESSES 16                                     /* a gather's */

/* What a REP or gather had done when it was interrupted. It counts once the instruction retires. */
struct tb_unfinished {
    uint64_t vaddr;
    unsigned depth, naccesses;
    enum tb_access_style style;
    struct tr_access accesses[TB_UNFINISHED_MAX_ACCESSES];
    GArray *pages; /* from tb_pages_interrupt(), or NULL */
};

/* The last jump of a probed function's to its own start that a thread reached, taken or not. */
struct tb_jump_back {
    uint64_t count_after; /* the thread's, once that has retired; 0 for none */
    uint64_t vaddr;
};

struct tb_task {
    struct tb_process *process;
    uint32_t number;        /* its lane */
    struct tb_task *kernel; /* owned: the kernel's side of it, once that is logged */
    bool is_muted;          /* it was outside the scope as it entered the kernel */
    bool has_execed;        /* which the trace says once the call is over */
    int64_t digest;
    struct tb_stack *stack;
    struct tb_transit transit;
    unsigned word_nbytes;        /* of its code at the last leap */
    uint64_t returning_to;       /* where the last instruction, a return, should have led; or 0 */
    uint64_t left_low;           /* the top tier's `low` in the stack that it last suspended */
    struct tb_registers left_at; /* as it entered the kernel */
    enum { TB_NOT_STARTED, TB_INTERRUPTED, TB_IN_SYSTEM_CALL } state;
    GHashTable *open_regions; /* depths, by tb_mark_name or else by kind; NULL until one opens */
    GPtrArray *pushed;        /* the tb_mark_names that TR_POP has yet to end; NULL until one is */
    GArray *unfinished;       /* struct tb_unfinished, innermost handler's last */
    GArray *probed; /* for probes.c: hits whose instructions have yet to retire; or NULL */
    struct tb_jump_back jump_back;
    uint64_t count; /* of its instructions, until it last started to run */
    struct tb_spins spins;
    struct tb_trials *trials; /* this and the next are NULL until it reads the clock */
    struct tb_deadlines *deadlines;
    struct tb_timed timed;
};

/* A cache of what retires when a superblock is left at a slot. Good for one mapping generation. */
struct tb_exit {
    uint32_t generation;
    uint32_t entrance; /* the low half of the superblock's address, in any generation */
    struct tb_stretch stretch;
};

/* The same for a logged mark at a slot. */
struct tb_marked_exit {
    uint32_t generation;
    uint32_t previous; /* slot, or TR_NONE */
    struct tb_stretch alone;
};

struct tb_slots;
struct tb_shortcuts;

struct tb_scope {
    GArray *boundaries; /* uint64_t: where each window starts and ends, after merging */
    uint64_t max_instructions;
    uint64_t others_count; /* the instructions of all processes but the running one */
    unsigned nprocesses_pending, most_boundaries_passed;
    bool only_regions, has_entered_region, windows_are_done;
};

/* Scope and instruction numbers know only user code, so this is set aside while the kernel runs. */
struct tb_user_side {
    struct tb_task *task; /* NULL when nothing is set aside */
    struct tb_exit *exits;
    uint64_t count, boundary;
};

struct tb_recorder {
    struct tb_exit *exits; /* by slot: `logging_exits` or `muted_exits` */
    struct tb_task *task;  /* the one running */
    uint32_t generation;   /* its process's */
    uint64_t count;        /* of instructions so far */
    uint64_t boundary;     /* the count at which a window starts or ends, or the limit */
    uint64_t slow_from;    /* the count from which every event takes the slow path */
    uint64_t reps_ahead;   /* REP iterations of the superblock that is still running */
    uint32_t slot;         /* in the latest superblock that took the slow path */
    uint64_t sp;           /* the stack pointer, as the last event left it */
    uint32_t last_exit;    /* only for the hash of a shortcut */
    ptrdiff_t tries_debt, rest_nwords; /* of the tries to take whole paths */
    struct {
        struct tb_mark_name *name; /* NULL unless the running superblock ends in a mark */
        enum tr_mark_type type;
        enum tb_mark_duty duty;
        struct tr_mark_operand operand;
    } mark;
    struct tb_stack_load {
        bool is_pending; /* the running superblock loaded the stack pointer */
        uint64_t word, from_sp;
    } load;
    enum tb_access_style style; /* of the last staged access that was not TB_STYLE_MERGED */
    unsigned styled_insn;       /* 1 + its instruction's index in the superblock, or 0 */
    uint64_t clock_reads, pauses;
    uint64_t task_since; /* the count at which `task` started to run */

    uint32_t lane; /* that the trace last named */

    struct tb_user_side user;
    struct tb_process *kernel; /* its code, if that is logged for each thread */
    uint16_t cause_ordinals[TR_CAUSE_KINDS * TB_CAUSE_NUMBERS]; /* rows, plus 1 */

    struct tb_scope scope;
    struct tb_exit *logging_exits, *muted_exits;
    struct tb_marked_exit *marked_exits; /* by slot; NULL until a mark is logged */
    struct tb_slots *slots;
    struct tb_shortcuts *shortcuts;
    struct tb_symbolizer *symbolizer;
    struct tb_pages *pages;   /* NULL unless physical addresses are recorded */
    struct tb_probes *probes; /* NULL if there are none */
    GPtrArray *processes, *tasks;
    uint32_t last_generation;
    int64_t factors[TB_PATH_MAX_NINSNS + 1]; /* of a digest, by the number of instructions */
    struct tb_stack_numbers stack_numbers;
    GHashTable *call_sites; /* by program */

    _Atomic uint64_t progress;
    _Atomic bool stopped;
    struct tb_step_buffer out;
};

/* In recorder.c. */
struct tb_task *tb_task_new(struct tb_process *process, uint32_t lane);
/* It has no frames, and is in the middle of nothing. */
void tb_task_start_afresh(struct tb_task *task);
void tb_recorder_name_lane(struct tb_recorder *r, uint32_t lane);

/* In kernel.c. */
void tb_kernel_take_event(struct tb_recorder *r, uint32_t detail, uint64_t value);
/* Brings back what was set aside, if anything was. */
void tb_kernel_give_way(struct tb_recorder *r);

/* In fast_path.c. Takes events for as long as they need nothing special, and returns the next. */
const uint32_t *tb_fast_path_take(struct tb_recorder *r, const uint32_t *word, const uint32_t *end);

/* In shortcuts.c. Free them with g_free(). */
struct tb_shortcuts *tb_shortcuts_new(void);
/* Other instructions have taken some slots. */
void tb_shortcuts_reuse_slots(struct tb_shortcuts *table, uint32_t lowest);

/* In switches.c, for a stretch that is not regular or comes in transit. */
void tb_switch_load(struct tb_task *task, uint64_t word, uint64_t from_sp);
/* Before a call. False if it starts a coroutine: it then pushes no frame, and the next follows. */
bool tb_switch_call(struct tb_recorder *r, uint64_t sp, uint64_t return_vaddr);
void tb_switch_after_call(struct tb_recorder *r, uint64_t sp, uint64_t return_vaddr);
/* After any other stretch, which has popped no frame. */
void tb_switch_leave(struct tb_recorder *r, enum tb_effect effect, uint64_t sp);
/* The next instruction's address, once there is a `to_sp` or a `returning_to`. */
void tb_switch_arrive(struct tb_recorder *r, uint64_t vaddr);

/* In signals.c. The thread is back from the kernel, perhaps with a handler's arguments. */
void tb_signals_resume(struct tb_recorder *r, struct tb_registers at, bool enters_handler);

/* In scope.c. */
void tb_scope_init(struct tb_scope *scope, const struct tb_settings *settings);
void tb_scope_clear(struct tb_scope *scope);
/* Sets `boundary` and `exits`. */
void tb_scope_update(struct tb_recorder *r);
void tb_scope_switch(struct tb_recorder *r, struct tb_task *task);
/* Opens or closes a region by the mark that just retired, for only_regions. */
void tb_scope_follow_mark(struct tb_recorder *r);
/* An instruction is about to retire at `boundary`. Returns false if the recording stops instead. */
bool tb_scope_cross_boundary(struct tb_recorder *r);

/* In waiting.c. `position` is that of the PAUSE in the running superblock, from 1. */
void tb_waiting_pause(struct tb_recorder *r, unsigned position);
void tb_waiting_read_clock(struct tb_recorder *r, uint32_t depth, uint64_t nanoseconds);
/* Adds what it found to the metadata. */
void tb_waiting_write(struct tb_recorder *r);

/* In staging.c: the running superblock's accesses, held back until their instructions retire. */
void tb_staging_add(struct tb_recorder *r, uint32_t detail, uint64_t vaddr);
void tb_staging_iterate(struct tb_recorder *r, unsigned insn, uint64_t iterations);
/* The superblock at `vaddr` is over. Adds what its first instruction did before an interruption. */
void tb_staging_resume(struct tb_recorder *r, uint64_t vaddr);
/* The superblock stopped at this instruction, and all before it have retired. */
void tb_staging_cut(struct tb_recorder *r, unsigned insn, uint64_t vaddr);

/* An access event's detail is its access descriptor, unless it has a style. */
G_STATIC_ASSERT((int)TB_DETAIL_KIND_SHIFT == (int)TR_DESCRIPTOR_KIND_SHIFT);
G_STATIC_ASSERT((int)TB_DETAIL_NBYTES_SHIFT == (int)TR_DESCRIPTOR_NBYTES_SHIFT);

/* In slots.c: the decoded instruction in each slot. */
struct tb_slots *tb_slots_new(void);
void tb_slots_free(struct tb_slots *slots);
void tb_slots_define(struct tb_slots *slots, uint64_t vaddr, uint8_t bits,
                     const struct tb_superblock_insn *insns, unsigned length);
/* The last slot before `vaddr` in the superblock that starts at `first`, or TR_NONE. */
uint32_t tb_slots_last_before(const struct tb_slots *slots, uint32_t first, uint64_t vaddr);
/* The slot before this one in its superblock, or TR_NONE. */
uint32_t tb_slots_previous(const struct tb_slots *slots, uint32_t slot);
uint64_t tb_slots_superblock_vaddr(const struct tb_slots *slots, uint32_t slot);
/* The number of instructions from the start of the superblock up to and including this slot. */
unsigned tb_slots_length(const struct tb_slots *slots, uint32_t last);
/* Splits instructions `start` up to `end` of the superblock that holds `last` into stretches,
 * defining what they need in the trace. Returns how many. */
unsigned tb_slots_stretches(struct tb_recorder *r, uint32_t last, unsigned start, unsigned end,
                            struct tb_stretch stretches[TB_SUPERBLOCK_MAX_LENGTH]);
/* This slot's instruction alone. */
struct tb_stretch tb_slots_lone_stretch(struct tb_recorder *r, uint32_t number, bool may_log);
unsigned tb_slots_word_nbytes(const struct tb_slots *slots, uint32_t slot);

#endif
