/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "seek.h"

#include "catch_up.h"

static bool read_outline(const struct tf_seek *seek, uint32_t chunk, struct tr_outline *outline,
                         GError **error)
{
    return tr_outline_decode(outline, tr_trace_tables(seek->trace),
                             tr_trace_outlines(seek->trace)->pdata[chunk]) ||
           tf_fail(error, "a chunk's outline is malformed; --verify does without it");
}

static void show(const struct tf_seek *seek, const struct tf_walk_event *event)
{
    for (struct tf_selector *selector = seek->selection->selectors; selector;
         selector = selector->next)
        selector->admit(selector, event);
    if (seek->observer->needs_marks)
        seek->observer->visit(event, seek->observer->data);
}

static void show_mark(const struct tf_seek *seek, const struct tr_outline_mark *mark)
{
    const struct tr_tables *tables = tr_trace_tables(seek->trace);
    struct tr_steps batch = { &mark->step, 1,
                              .operands = &(struct tr_mark_operand){ .number = mark->tag } };
    struct tf_walk_event event = { mark->step, mark->thread,
                                   tr_thread_at(tables, mark->thread)->process, .batch = &batch };
    if (!tf_selection_has_thread(seek->selection, tables, mark->thread))
        return;
    show(seek, &event);
    if (tr_step_kind(mark->step) != TR_STEP_MARK)
        return;
    event.step = tr_step_make(TR_STEP_GAP, 1);
    event.ninsns = 1;
    show(seek, &event);
}

/* `stacks` may be NULL. */
static bool follow_outlines(const struct tf_seek *seek, uint32_t nchunks, struct tf_stacks *stacks,
                            bool shows_marks, GError **error)
{
    struct tr_outline outline;
    uint32_t chunk = 0;
    tr_outline_init(&outline);
    for (; chunk < nchunks && read_outline(seek, chunk, &outline, error); chunk++) {
        if (stacks)
            tf_catch_up(stacks, seek->selection, &outline, chunk);
        for (guint i = 0; shows_marks && i < outline.marks->len; i++)
            show_mark(seek, &g_array_index(outline.marks, struct tr_outline_mark, i));
    }
    tr_outline_clear(&outline);
    return chunk == nchunks;
}

/* Lowers `*nchunks` until the stacks are exact by the window. No observer sees this trial. */
static bool leave_out_doubts(const struct tf_seek *seek, uint32_t *nchunks, GError **error)
{
    struct tf_observer nobody = { 0 };
    struct tf_stacks *stacks =
        tf_stacks_new(seek->selection->functions, NULL, &nobody, seek->retired);
    bool done = follow_outlines(seek, *nchunks, stacks, false, error);
    *nchunks = MIN(*nchunks, tf_catch_up_doubt(stacks));
    tf_stacks_free(stacks);
    return done;
}

static uint64_t earliest_start(const struct tf_seek *seek)
{
    uint64_t start = UINT64_MAX;
    for (uint32_t process = 0; process < tr_trace_tables(seek->trace)->processes->len; process++)
        if (tf_selection_has_process(seek->selection, process))
            start = MIN(start, seek->selection->windows[process].start);
    return start;
}

bool tf_seek(const struct tf_seek *seek, struct tr_decoder *decoder, GError **error)
{
    uint32_t nchunks =
        tr_decoder_chunks_before(decoder, seek->selection->process, earliest_start(seek));
    bool shows_marks = seek->selection->selectors || seek->observer->needs_marks;
    if (seek->stacks || shows_marks) {
        nchunks = MIN(nchunks, tr_trace_outlines(seek->trace)->len);
        if ((seek->stacks && nchunks && !leave_out_doubts(seek, &nchunks, error)) ||
            !follow_outlines(seek, nchunks, seek->stacks, shows_marks, error))
            return false;
    }
    tr_decoder_seek(decoder, nchunks, seek->retired);
    return true;
}
