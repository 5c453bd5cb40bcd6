/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counts fall-through edges, in a table whose rows are struct tr_fallthrough. */
#ifndef LIBTRACE_FORMAT_FALLTHROUGHS_H
#define LIBTRACE_FORMAT_FALLTHROUGHS_H

#include "common/pairs.h"
#include "tally.h"

static inline void tr_fallthroughs_add(struct tr_pairs *table, struct tr_fallthrough edge)
{
    uint32_t number = tr_pairs_number(table, edge.from, edge.to);
    tr_pairs_row(table, struct tr_fallthrough, number)->count += edge.count;
}

#endif
