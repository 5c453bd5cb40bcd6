/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The selected steps of a trace, in order. Whatever depends on order goes through here. */
#ifndef TR_REPLAY_H
#define TR_REPLAY_H

#include "bochs-instr/trace/reader.h"
#include "failure.h"
#include "selection.h"

/* One step and where it stands. A thread's steps are preceded by a TR_STEP_THREAD. */
struct tr_moment {
    tr_step step;
    uint32_t thread, space;
    uint32_t ninsns;       /* that retire in this step, logged or not */
    const uint32_t *insns; /* a run's instructions; NULL for other steps */
    uint64_t at;           /* how many instructions its process retired before, selected or not */
};

/* Returns false to end the replay early, which is no failure. */
typedef bool tr_moment_visitor(const struct tr_moment *moment, void *data);

bool tr_replay(struct tr_trace *trace, const struct tr_selection *selection,
               tr_moment_visitor *visit, void *data, GError **error);

#endif
