/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts of instructions, kept apart by a key such as the function that they ran in. */
#ifndef FILTER_REPORTS_CALLS_PLACES_H
#define FILTER_REPORTS_CALLS_PLACES_H

#include "common/pairs.h"
#include "filter/walk/event.h"

struct tr_places;

struct tr_place_count {
    struct tr_pair key; /* the caller's key, then what was counted */
    uint64_t count;
};

/* Borrows `tables`. */
struct tr_places *tr_places_new(const struct tr_tables *tables);
void tr_places_free(struct tr_places *places);
/* The moment is of a run. */
void tr_places_add(struct tr_places *places, uint32_t key, const struct tr_walk_event *event);

/* What an instruction counts towards, such as its line. */
typedef uint32_t tr_place_grouper(uint32_t key, uint32_t insn, void *data);
/* A new, sorted array of struct tr_place_count. Without `group`, it has each instruction. */
GArray *tr_places_list(const struct tr_places *places, tr_place_grouper *group, void *data);

#endif
