/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What our own code knows of a trace beyond trfilter.h. docs/trace-format.md has the bytes. */
#ifndef LIBTRACE_INCLUDE_MODEL_H
#define LIBTRACE_INCLUDE_MODEL_H

#include "trfilter.h"

#define TR_HEADER_NBYTES 12 /* the magic and the version */
#define TR_BLOCK_MAX_LENGTH 64
#define TR_MAX_OPEN_HANDLERS (1U << 20)

static inline bool tr_mode_takes(enum tr_mode mode, bool is_kernel)
{
    return mode & (is_kernel ? TR_MODE_KERNEL : TR_MODE_USER);
}

/* A lane is a thread's own steps or, with this added to its number, the kernel's for it. */
#define TR_KERNEL_LANE (1U << 20)

static inline uint32_t tr_lane_thread(uint32_t lane)
{
    return lane & ~TR_KERNEL_LANE;
}

static inline bool tr_lane_is_kernel(uint32_t lane)
{
    return lane & TR_KERNEL_LANE;
}

/* Numbers the lanes densely. */
static inline size_t tr_lane_index(uint32_t lane)
{
    return 2 * (size_t)tr_lane_thread(lane) + tr_lane_is_kernel(lane);
}

static inline uint32_t tr_lane_process(const struct tr_tables *t, uint32_t lane)
{
    return tr_thread_at(t, tr_lane_thread(lane))->process;
}

/* Of a lane, so a thread's plain number gives its user code. */
static inline struct tr_totals tr_tally_thread(const struct tr_tally *tally, uint32_t lane)
{
    return tr_tally_in_mode(tally, tr_lane_thread(lane),
                            tr_lane_is_kernel(lane) ? TR_MODE_KERNEL : TR_MODE_USER);
}

static inline void tr_totals_add(struct tr_totals *sum, const struct tr_totals *more)
{
    sum->logged += more->logged;
    sum->unlogged += more->unlogged;
    sum->rep_iterations += more->rep_iterations;
}

/*
 * A kind and an operand in one word. A TR_STEP_THREAD's operand is the lane that takes the steps
 * which follow, and a TR_STEP_KERNEL's is a struct tr_kernel_step.
 */
typedef uint32_t tr_step;

#define TR_SWITCH_KIND_BITS 2

#define TR_STEP_KIND_BITS 4
#define TR_STEP_MAX_OPERAND (UINT32_MAX >> TR_STEP_KIND_BITS) /* larger amounts take more steps */

static inline tr_step tr_step_make(enum tr_step_kind kind, uint32_t operand)
{
    return operand << TR_STEP_KIND_BITS | kind;
}

static inline enum tr_step_kind tr_step_kind(tr_step step)
{
    return (enum tr_step_kind)(step & ((1U << TR_STEP_KIND_BITS) - 1));
}

static inline uint32_t tr_step_operand(tr_step step)
{
    return step >> TR_STEP_KIND_BITS;
}

static inline bool tr_step_is_block(tr_step step)
{
    return tr_step_kind(step) <= TR_STEP_BLOCK_RETURN;
}

static inline tr_step tr_switch_make(enum tr_switch_kind kind, uint32_t value)
{
    return tr_step_make(TR_STEP_SWITCH, value << TR_SWITCH_KIND_BITS | kind);
}

static inline enum tr_switch_kind tr_switch_kind(tr_step step)
{
    return (enum tr_switch_kind)(tr_step_operand(step) & ((1U << TR_SWITCH_KIND_BITS) - 1));
}

static inline uint32_t tr_switch_value(tr_step step)
{
    return tr_step_operand(step) >> TR_SWITCH_KIND_BITS;
}

/* It retires nothing: the instructions that it counts are in the kernel's lane, or nowhere. */
struct tr_kernel_step {
    uint32_t cause;
    bool is_call;    /* the first step of a system call or fault */
    uint32_t ninsns; /* larger amounts take more steps */
};

#define TR_CAUSE_BITS 11
#define TR_KERNEL_STEP_MAX_NINSNS (TR_STEP_MAX_OPERAND >> (TR_CAUSE_BITS + 1))

static inline tr_step tr_kernel_step_make(struct tr_kernel_step work)
{
    return tr_step_make(TR_STEP_KERNEL,
                        (work.ninsns << TR_CAUSE_BITS | work.cause) << 1 | work.is_call);
}

static inline struct tr_kernel_step tr_kernel_step_of(tr_step step)
{
    uint32_t operand = tr_step_operand(step);
    struct tr_kernel_step work = { operand >> 1 & ((1U << TR_CAUSE_BITS) - 1), (operand & 1) != 0,
                                   operand >> (TR_CAUSE_BITS + 1) };
    return work;
}

#define TR_FIRST_RELEASE "0.1.0" /* whose traces have no key "release" */

#endif
