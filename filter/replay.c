/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "replay.h"

#include <inttypes.h>

#include "bochs-instr/trace/walk.h"

struct replay {
    const struct tr_tables *tables;
    const struct tr_selection *selection;
    tr_moment_visitor *visit;
    void *data;
    uint64_t *retired; /* by space */
    struct tr_moment now;
    bool selected;
};

static void switch_thread(struct replay *replay, uint32_t thread)
{
    replay->now.thread = thread;
    replay->now.space = tr_thread_at(replay->tables, thread)->space;
    replay->selected = tr_selection_has_thread(replay->selection, replay->tables, thread);
}

static void advance(struct replay *replay, tr_step step)
{
    struct tr_moment *now = &replay->now;
    uint32_t operand = tr_step_operand(step);
    now->step = step;
    now->insns = NULL;
    now->ninsns = 0;
    if (tr_step_is_run(step)) {
        const struct tr_run *run = tr_run_at(replay->tables, operand);
        now->insns = tr_run_insns(replay->tables, run);
        now->ninsns = run->length;
    } else if (tr_step_kind(step) == TR_STEP_GAP) {
        now->ninsns = operand;
    } else if (tr_step_kind(step) == TR_STEP_THREAD) {
        switch_thread(replay, operand);
    }
    now->at = replay->retired[now->space];
    replay->retired[now->space] += now->ninsns;
}

static bool play(struct replay *replay, const struct tr_steps *batch)
{
    for (size_t i = 0; i < batch->nsteps; i++) {
        advance(replay, batch->steps[i]);
        if (replay->selected && !replay->visit(&replay->now, replay->data))
            return false;
    }
    return true;
}

bool tr_replay(struct tr_trace *trace, const struct tr_selection *selection,
               tr_moment_visitor *visit, void *data, GError **error)
{
    const struct tr_tables *tables = tr_trace_tables(trace);
    g_autofree uint64_t *retired = g_new0(uint64_t, tables->spaces->len);
    struct replay replay = {
        .tables = tables, .selection = selection, .visit = visit, .data = data, .retired = retired
    };
    struct tr_walk *walk = tr_walk_new(trace);
    struct tr_steps batch;
    struct tr_error cause;
    enum tr_walk_result result;
    do
        result = tr_walk_next(walk, &batch, &cause);
    while (result == TR_WALK_STEPS && play(&replay, &batch));
    tr_walk_free(walk);
    if (result == TR_WALK_FAILED)
        return tr_fail(error, "offset %" PRIu64 ": %s", cause.offset, cause.text);
    return true;
}
