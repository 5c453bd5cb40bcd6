/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A call stack: that of a thread, or of a coroutine. A frame lasts until the stack pointer rises
 * above its return address, however that comes about, so longjmp and exceptions need no special
 * case. The trace shows only the frames in which logged code ran or which it called.
 */
#ifndef BOCHS_INSTR_RECORDER_STACK_H
#define BOCHS_INSTR_RECORDER_STACK_H

#include "step_buffer.h"

/* No stack is smaller than this, and no signal frame. Arguments on the stack take less. */
#define TB_NEAR_NBYTES 1024
#define TB_UNKNOWN_ORIGIN (UINT64_MAX - TB_NEAR_NBYTES)

struct tb_frame {
    uint64_t sp; /* of the return address; UINT64_MAX in the base frame of a tier */
    uint64_t return_vaddr;
    bool shown;
    uint8_t call_nbytes; /* 0 unless the call was logged */
};

struct tb_registers {
    uint64_t vaddr, sp;
};

/* A thread is in transit from a leap of its stack pointer until it is clear where that led. */
struct tb_transit {
    unsigned nexits_left; /* 0 when it is not in transit */
    bool has_loaded; /* an instruction loaded the stack pointer, from `word` if that is not 0 */
    uint64_t word;
    uint64_t to_sp; /* once it has jumped or returned, to an address that is not known yet; or 0 */
};

/* The frames that lie together in one area of memory. */
struct tb_tier {
    enum tb_tier_kind {
        TB_TIER_FIRST,
        TB_TIER_CALLED,  /* a call on another stack, as Go's systemstack makes */
        TB_TIER_HANDLER, /* of a signal */
    } kind;
    size_t base;     /* the index of its base frame */
    uint64_t origin; /* the stack pointer as it began */
    uint64_t low;    /* and as it was last left */
    /* What its first call returns to, or where the signal interrupted. */
    uint64_t vaddr;
    uint64_t interrupted_sp;
    struct tb_transit interrupted;
};

struct tb_stack {
    struct tb_frame *top, *bottom, *end;
    GArray *tiers; /* the innermost last */
    unsigned nhandlers;
    /* For switches.c. */
    struct tb_task *task; /* that runs it; NULL while it is suspended */
    uint32_t number;      /* under which it is suspended */
    unsigned nkeys;
    uint64_t word; /* from which its stack pointer was last loaded, or 0 */
};

struct tb_stack *tb_stack_new(uint64_t origin);
/* Its frames and tiers. */
struct tb_stack *tb_stack_copy(const struct tb_stack *stack);
void tb_stack_free(struct tb_stack *stack);
/* For so many more frames. */
void tb_stack_make_room(struct tb_stack *stack, size_t nframes);
void tb_stack_push(struct tb_stack *stack, struct tb_frame frame);
/* `left_sp` is where the tier below was left. */
void tb_stack_push_tier(struct tb_stack *stack, struct tb_tier tier, uint64_t left_sp);
/* Ends all above this frame, and says so in the trace. Handlers end as if by longjmp. */
void tb_stack_unwind(struct tb_stack *stack, struct tb_step_buffer *out,
                     const struct tb_frame *top);
/* Moves a tier, and those above it, to a new stack. */
struct tb_stack *tb_stack_split(struct tb_stack *stack, unsigned tier);
/* A tier's memory has moved by this much. */
void tb_stack_shift(struct tb_stack *stack, unsigned tier, uint64_t distance);
/* How many of its frames the trace holds. */
uint32_t tb_stack_count_shown(const struct tb_stack *stack);

static inline struct tb_tier *tb_tier_at(const struct tb_stack *stack, unsigned tier)
{
    return &g_array_index(stack->tiers, struct tb_tier, tier);
}

static inline struct tb_tier *tb_top_tier(const struct tb_stack *stack)
{
    return tb_tier_at(stack, stack->tiers->len - 1);
}

/* Its base frame if it has no other. */
static inline struct tb_frame *tb_top_of_tier(const struct tb_stack *stack, unsigned tier)
{
    return tier + 1 < stack->tiers->len ? stack->bottom + tb_tier_at(stack, tier + 1)->base - 1
                                        : stack->top;
}

static inline bool tb_frame_is_base(const struct tb_frame *frame)
{
    return frame->sp == UINT64_MAX;
}

#endif
