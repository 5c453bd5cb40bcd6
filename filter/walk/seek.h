/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Passes over the chunks before a selection's window. Only walk.c drives it. */
#ifndef FILTER_WALK_SEEK_H
#define FILTER_WALK_SEEK_H

#include "filter/base/failure.h"
#include "selection.h"
#include "stacks.h"

struct tf_seek {
    struct tr_trace *trace;
    const struct tf_selection *selection; /* with windows */
    const struct tf_observer *observer;
    struct tf_stacks *stacks; /* or NULL */
    uint64_t *retired;        /* by process */
};

/* Moves a new decoder on, leaving the stacks, selectors and `retired` as a full walk would. */
bool tf_seek(const struct tf_seek *seek, struct tr_decoder *decoder, GError **error);

#endif
