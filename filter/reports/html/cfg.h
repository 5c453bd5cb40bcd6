/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A function's control-flow graph as it ran, and its layout. */
#ifndef FILTER_REPORTS_HTML_CFG_H
#define FILTER_REPORTS_HTML_CFG_H

#include "filter/print/cell.h"
#include "filter/source/flow.h"
#include "filter/source/listing.h"

/* A new array of a function's struct tf_edge, with rows of its listing for their ends. */
GArray *tf_cfg_edges(const tf_code_map *map, const GArray *listing, const GArray *edges);

/*
 * { nodes: [{ row, length }], edges: [{ from, to, count }], blocks }. A node is a basic block, as
 * rows of the listing. A large function shows only the costliest; `blocks` counts them all.
 */
json_t *tf_cfg_new(const GArray *listing, const GArray *edges);

/*
 * Has Graphviz's dot place an array of those. Each graph gains `size`, each node `box` and each
 * edge `path` and `label`, in pixels with y upwards. Those that dot did not finish have no `size`.
 */
bool tf_cfg_lay_out(json_t *graphs, GError **error);

#endif
