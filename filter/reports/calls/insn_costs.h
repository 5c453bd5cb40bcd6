/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts of instructions, kept apart by a key such as the function that they ran in. */
#ifndef FILTER_REPORTS_CALLS_INSN_COSTS_H
#define FILTER_REPORTS_CALLS_INSN_COSTS_H

#include "common/pairs.h"
#include "filter/walk/event.h"

struct tf_places;

struct tf_place_count {
    struct tr_pair key; /* the caller's key, then what was counted */
    uint64_t count;
};

/* Borrows `tables`. */
struct tf_places *tf_places_new(const struct tr_tables *tables);
void tf_places_free(struct tf_places *places);
/* The moment is of a run. */
void tf_places_add(struct tf_places *places, uint32_t key, const struct tf_walk_event *event);

/* What an instruction counts towards, such as its line. */
typedef uint32_t tf_place_grouper(uint32_t key, uint32_t insn, void *data);
/* A new, sorted array of struct tf_place_count. Without `group`, it has each instruction. */
GArray *tf_places_list(const struct tf_places *places, tf_place_grouper *group, void *data);

#endif
