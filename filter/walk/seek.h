/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Passes over the chunks before a selection's window. Only replay.c drives it. */
#ifndef FILTER_WALK_SEEK_H
#define FILTER_WALK_SEEK_H

#include "filter/base/failure.h"
#include "selection.h"
#include "stacks.h"

struct tr_seek {
    struct tr_trace *trace;
    const struct tr_selection *selection; /* with windows */
    const struct tr_observer *observer;
    struct tr_stacks *stacks; /* or NULL */
    uint64_t *retired;        /* by space */
};

/* Moves a new walk on, and leaves the stacks, the gates and `retired` as a replay would have. */
bool tr_seek(const struct tr_seek *seek, struct tr_decoder *decoder, GError **error);

#endif
