/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings call stacks up to date from the outlines of chunks that a walk passes over. */
#ifndef FILTER_WALK_CATCH_UP_H
#define FILTER_WALK_CATCH_UP_H

#include "libtrace/format/outline.h"
#include "selection.h"
#include "stacks.h"

/* Follows the selected threads through the outline of this chunk, which comes next. */
void tf_catch_up(struct tf_stacks *stacks, const struct tf_selection *selection,
                 const struct tr_outline *outline, uint32_t chunk);
/* TR_NONE if the stacks are now exact. Else the chunk from which every step must be walked. */
uint32_t tf_catch_up_doubt(const struct tf_stacks *stacks);

#endif
