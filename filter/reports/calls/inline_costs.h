/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each function cost when its inlined copies count as its own, and not as their holders'. */
#ifndef FILTER_REPORTS_CALLS_INLINE_COSTS_H
#define FILTER_REPORTS_CALLS_INLINE_COSTS_H

#include "graph.h"
#include "inline_rows.h"

/* Walks the selection, and fills in the rows' costs. Returns the graph of calls, or NULL. */
tf_graph *tf_inline_costs_count(const tf_profile *profile, tf_inline_rows *rows, GError **error);

#endif
