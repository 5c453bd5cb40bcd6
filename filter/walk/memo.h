/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Remembers what each path did in each state of a walk. When the two meet again, the walk only
 * counts that, and shows the path once more for all its repeats.
 */
#ifndef FILTER_WALK_MEMO_H
#define FILTER_WALK_MEMO_H

#include "steps.h"

/* Forgetting a stack costs its depth, so deeper ones are walked step by step. */
#define TF_MEMO_MAX_DEPTH 4096

struct tf_memo;

/* Borrows the walker. */
struct tf_memo *tf_memo_new(struct tf_walker *walker);
void tf_memo_free(struct tf_memo *memo);

/*
 * For a steady walker: takes the first items, for as long as they are paths with no mark that end
 * before instruction number `bound`. Returns how many. The walker may then be `too_deep`.
 */
size_t tf_memo_take(struct tf_memo *memo, const struct tr_items *items, uint64_t bound);
/* Shows all repeats, and forgets the paths. */
void tf_memo_flush(struct tf_memo *memo);

#endif
