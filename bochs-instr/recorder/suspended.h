/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A process's suspended stacks, found by where they lie or where their stack pointer is kept. */
#ifndef BOCHS_INSTR_RECORDER_SUSPENDED_H
#define BOCHS_INSTR_RECORDER_SUSPENDED_H

#include "stack.h"

/* The numbers that stacks are suspended under. All processes draw on them. Starts zeroed. */
struct tb_stack_numbers {
    uint32_t last;
    GSList *free;
};

/* Whether a stack might be dropped if a few more were suspended. */
bool tb_stack_numbers_run_short(const struct tb_stack_numbers *numbers);

struct tb_suspended {
    struct tb_stack_numbers *numbers;
    GTree *by_low;       /* each tier's `low`; NULL until a stack is suspended */
    GHashTable *by_word; /* running stacks too */
    bool moves_stacks;   /* as Go does, so that an address no longer tells them apart */
};

/* Frees the stacks that are suspended. */
void tb_suspended_clear(struct tb_suspended *set);

/* Takes the stack, and says in the trace that the thread sets it aside. */
void tb_suspended_add(struct tb_suspended *set, struct tb_stack *stack, struct tb_step_buffer *out);
/* Gives it back, and says in the trace that the thread takes it up. */
void tb_suspended_remove(struct tb_suspended *set, struct tb_stack *stack,
                         struct tb_step_buffer *out);
/* The running stack was loaded from this word, or 0. Another that was is no longer known by it. */
void tb_suspended_set_word(struct tb_suspended *set, struct tb_stack *stack, uint64_t word);

struct tb_stack *tb_suspended_by_word(const struct tb_suspended *set, uint64_t word);
/* Lists those that were left at or below `sp`, the nearest first. Returns how many. */
unsigned tb_suspended_below(const struct tb_suspended *set, uint64_t sp, struct tb_stack **stacks,
                            unsigned room);

#endif
