/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts of instructions, kept apart by a key such as the function that they ran in. */
#ifndef FILTER_REPORTS_CALLS_INSN_COSTS_H
#define FILTER_REPORTS_CALLS_INSN_COSTS_H

#include "common/pairs.h"
#include "filter/walk/event.h"

struct tf_insn_costs;

struct tf_insn_cost {
    struct tr_pair key; /* the caller's key, then what was counted */
    uint64_t count;
};

/* Borrows `tables`. */
struct tf_insn_costs *tf_insn_costs_new(const struct tr_tables *tables);
void tf_insn_costs_free(struct tf_insn_costs *costs);
/* Counts each instruction of the event, which must be of a block. */
void tf_insn_costs_add(struct tf_insn_costs *costs, uint32_t key,
                       const struct tf_walk_event *event);
/* Its rows, of which a key has one for each executed block, or part of one. */
uint32_t tf_insn_costs_size(const struct tf_insn_costs *costs);
/* Gives what each key has to `new_keys[key]`. */
void tf_insn_costs_move(struct tf_insn_costs *costs, const uint32_t *new_keys);

/* What an instruction counts towards, such as its line. */
typedef uint32_t tf_insn_grouper(uint32_t key, uint32_t insn, void *data);
/* A new, sorted array of struct tf_insn_cost. Without `group`, it has each instruction. */
GArray *tf_insn_costs_list(const struct tf_insn_costs *costs, tf_insn_grouper *group, void *data);

#endif
