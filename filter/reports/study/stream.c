/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream.h"

#include "filter/base/warning.h"
#include "filter/cost/shown.h"
#include "filter/walk/walk.h"

static bool visit_insns(struct tf_stream *stream, const struct tf_walk_event *event)
{
    size_t naccesses, next = 0;
    const struct tr_access *accesses = tf_event_accesses(event, &naccesses);
    while (next < naccesses && accesses[next].insn < event->offset)
        next++;
    bool ends_taken = tr_step_kind(event->step) == TR_STEP_BLOCK_TAKEN;
    for (uint32_t i = 0; i < event->ninsns; i++) {
        struct tf_execution execution = {
            .event = event,
            .number = event->insns[i],
            .insn = tr_insn_at(stream->profile->tables, event->insns[i]),
            .at = event->at + i,
            .taken = ends_taken && i + 1 == event->ninsns,
            .accesses = next < naccesses ? &accesses[next] : NULL,
            .pages = stream->is_physical ? event->batch->pages : NULL,
        };
        for (; next < naccesses && accesses[next].insn == event->offset + i; next++)
            execution.naccesses +=
                accesses[next].kind != TR_ACCESS_PREFETCH || stream->takes_prefetches;
        if (!stream->visit(&execution, stream->data))
            return false;
    }
    return true;
}

static bool visit(const struct tf_walk_event *event, void *data)
{
    struct tf_stream *stream = data;
    if (!event->selected)
        return true;
    if (!event->insns) {
        stream->unlogged += event->ninsns;
        return true;
    }
    stream->mixes_threads |= stream->logged && stream->thread != event->thread;
    stream->thread = event->thread;
    stream->logged += event->ninsns;
    return visit_insns(stream, event);
}

bool tf_stream_walk(struct tf_stream *stream, GError **error)
{
    const tf_profile *profile = stream->profile;
    struct tf_observer observer = { .visit = visit, .needs_accesses = true, .data = stream };
    stream->is_physical = tf_addresses_are_physical(profile);
    if (!tf_observe(profile->trace, stream->selection ? stream->selection : &profile->selection,
                    &observer, error))
        return false;
    tf_profile_warn_if_empty(profile, stream->logged + stream->unlogged);
    return true;
}

void tf_warn_of_unlogged(const tf_profile *profile, uint64_t unlogged, uint64_t total)
{
    if (!unlogged)
        return;
    g_autofree char *part = tf_grouped((int64_t)unlogged), *whole = tf_grouped((int64_t)total);
    tf_warn("%s of %s instructions ran unlogged and leave gaps; %s", part, whole,
            tf_unlogged_advice(profile));
}

void tf_warn_if_no_accesses(const tf_profile *profile)
{
    if (!tf_profile_number(profile, "mem"))
        tf_warn("the trace holds no data accesses; record with trrecord --mem");
}
