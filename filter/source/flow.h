/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What only a replay tells: which code each function ran, and how control moved within it. */
#ifndef FILTER_SOURCE_FLOW_H
#define FILTER_SOURCE_FLOW_H

#include "sites.h"

/* Within one activation, site `to` was the next after site `from`. Callees do not come between. */
struct tr_edge {
    uint32_t from, to;
    uint64_t count;
};

typedef struct tr_flow tr_flow;

/* Borrows `sites`. NULL on failure. */
tr_flow *tr_flow_new(tr_sites *sites, GError **error);
/* The same in two steps, around a replay of the caller's own that tells `observer`. */
tr_flow *tr_flow_start(tr_sites *sites, struct tr_observer *observer);
void tr_flow_finish(tr_flow *flow);
void tr_flow_free(tr_flow *flow);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tr_flow, tr_flow_free)

/* Its selected instructions, without those of its callees. */
uint64_t tr_flow_self(const tr_flow *flow, uint32_t function);
/* Leaves in `site` only this function's counts. Stripped functions may share code. */
void tr_flow_recount(const tr_flow *flow, uint32_t function, struct tr_site *site);
/* A new array of struct tr_extent, in order. */
GArray *tr_flow_extents(const tr_flow *flow, uint32_t function);
/* A new array of struct tr_edge, in order of first use. */
GArray *tr_flow_edges(const tr_flow *flow, uint32_t function);

#endif
