/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a tree of call stacks small. Its total, and each function's own cost, stay exact. */
#ifndef FILTER_REPORTS_CALLS_PRUNE_H
#define FILTER_REPORTS_CALLS_PRUNE_H

#include "tree.h"

/* Shrinks the tree to half its `max_size`, or else raises that. Nodes get new numbers. */
void tf_tree_prune(tf_tree *tree);
/* A warning for the caller to free, or NULL when nothing was pruned. */
char *tf_tree_describe_pruning(const tf_tree *tree);

#endif
