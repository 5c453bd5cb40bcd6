/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What only a walk tells: which code each function ran, and how control moved within it. */
#ifndef FILTER_SOURCE_FLOW_H
#define FILTER_SOURCE_FLOW_H

#include "code_map.h"

/* In one frame, callees aside, `to` ran next after `from`. Both index the code map's list. */
struct tf_edge {
    uint32_t from, to;
    uint64_t count;
};

typedef struct tf_flow tf_flow;

/* Borrows `map`. NULL on failure. */
tf_flow *tf_flow_new(tf_code_map *map, GError **error);
/* The same in two steps, around a walk of the caller's own with `observer`. */
tf_flow *tf_flow_start(tf_code_map *map, struct tf_observer *observer);
void tf_flow_finish(tf_flow *flow);
void tf_flow_free(tf_flow *flow);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tf_flow, tf_flow_free)

/* The function's selected instructions, without those of its callees. */
uint64_t tf_flow_self(const tf_flow *flow, uint32_t function);
/* Leaves in `merged` only this function's counts. Stripped functions may share code. */
void tf_flow_recount(const tf_flow *flow, uint32_t function, struct tf_merged_insn *merged);
/* By index in the code map, for the caller to free: the function that ran it most, or else 0. */
uint32_t *tf_flow_busiest(const tf_flow *flow);
/* A new array of struct tf_extent, in order. Unless `whole`, they hold only what ran. */
GArray *tf_flow_extents(const tf_flow *flow, uint32_t function, bool whole);
/* A new array of struct tf_edge, in order of first use. */
GArray *tf_flow_edges(const tf_flow *flow, uint32_t function);

#endif
