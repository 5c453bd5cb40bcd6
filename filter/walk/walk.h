/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of a trace, in order. Whatever depends on order goes through here. */
#ifndef FILTER_WALK_WALK_H
#define FILTER_WALK_WALK_H

#include "filter/base/failure.h"
#include "libtrace/include/model.h"
#include "selection.h"

/* Visits the selected events, and each TR_STEP_THREAD of a selected thread. It shows no stacks. */
bool tf_walk(struct tr_trace *trace, const struct tf_selection *selection, tf_event_visitor *visit,
             void *data, GError **error);

/*
 * Visits the events of the selected threads, selected or not, with call stacks if asked. It may
 * leave out what lies before or after the selection's window.
 */
bool tf_observe(struct tr_trace *trace, const struct tf_selection *selection,
                const struct tf_observer *observer, GError **error);

#endif
