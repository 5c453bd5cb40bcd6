/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filler's fast path. */
#ifndef LIBTRACE_READ_WHOLE_BLOCKS_H
#define LIBTRACE_READ_WHOLE_BLOCKS_H

#include "filler.h"

/* Takes none or more of the next steps: blocks that lie whole in the window, and fit the batch. */
void tr_take_whole_blocks(struct tr_filler *filler, struct tr_batch *batch);

#endif
