/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The quick way through paths that the memo does not know. A span is the blocks that one frame runs
 * with no call or return between, and it is shown as one event.
 */
#ifndef FILTER_WALK_SPANS_H
#define FILTER_WALK_SPANS_H

#include "steps.h"

/* Whether a steady walker may use these functions. */
static inline bool tf_spans_apply(const struct tf_walker *walker)
{
    return walker->stacks && !walker->selection->code && !walker->selection->inlined &&
           (walker->observer->takes_spans || !walker->is_admitted);
}

/* As tf_walker_show_path(). */
void tf_spans_show_path(struct tf_walker *walker, const struct tr_path *path, uint64_t times);
/* Takes items as tf_memo_take() does. Returns the first that it did not take. */
const tr_item *tf_spans_take(struct tf_walker *walker, const struct tr_paths *paths,
                             const tr_item *item, const tr_item *end, uint64_t bound);

#endif
