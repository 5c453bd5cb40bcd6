/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings call stacks up to date from the outlines of chunks that a replay passes over. */
#ifndef FILTER_WALK_CATCH_UP_H
#define FILTER_WALK_CATCH_UP_H

#include "libtrace/format/outline.h"
#include "selection.h"
#include "stacks.h"

/* Follows the selected threads through the outline of this chunk, which comes next. */
void tr_catch_up(struct tr_stacks *stacks, const struct tr_selection *selection,
                 const struct tr_outline *outline, uint32_t chunk);
/* TR_NONE if the stacks are now exact. Else the chunk from which the steps must be replayed. */
uint32_t tr_catch_up_doubt(const struct tr_stacks *stacks);

#endif
