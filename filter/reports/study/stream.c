/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream.h"

#include "common/text.h"
#include "filter/print/cell.h"
#include "filter/walk/walk.h"

static bool visit_insns(struct tr_stream *stream, const struct tr_moment *moment)
{
    size_t naccesses, next = 0;
    const struct tr_access *accesses = tr_moment_accesses(moment, &naccesses);
    while (next < naccesses && accesses[next].insn < moment->offset)
        next++;
    bool ends_taken = tr_step_kind(moment->step) == TR_STEP_RUN_TAKEN;
    for (uint32_t i = 0; i < moment->ninsns; i++) {
        struct tr_execution execution = {
            .moment = moment,
            .number = moment->insns[i],
            .insn = tr_insn_at(stream->profile->tables, moment->insns[i]),
            .at = moment->at + i,
            .taken = ends_taken && i + 1 == moment->ninsns,
            .accesses = next < naccesses ? &accesses[next] : NULL,
        };
        for (; next < naccesses && accesses[next].insn == moment->offset + i; next++)
            execution.naccesses++;
        if (!stream->visit(&execution, stream->data))
            return false;
    }
    return true;
}

static bool visit(const struct tr_moment *moment, void *data)
{
    struct tr_stream *stream = data;
    if (!moment->selected)
        return true;
    if (!moment->insns) {
        stream->unlogged += moment->ninsns;
        return true;
    }
    stream->mixes_threads |= stream->logged && stream->thread != moment->thread;
    stream->thread = moment->thread;
    stream->logged += moment->ninsns;
    stream->end = moment->at + moment->ninsns;
    return visit_insns(stream, moment);
}

bool tr_stream_run(struct tr_stream *stream, GError **error)
{
    const tr_profile *profile = stream->profile;
    struct tr_observer observer = { .visit = visit,
                                    .needs_stacks = stream->needs_functions,
                                    .needs_accesses = true,
                                    .data = stream };
    if (!tr_observe(profile->trace, stream->selection ? stream->selection : &profile->selection,
                    &observer, error))
        return false;
    tr_profile_warn_if_empty(profile, stream->logged + stream->unlogged);
    return true;
}

void tr_warn_of_unlogged(const tr_profile *profile, uint64_t unlogged, uint64_t total)
{
    if (!unlogged)
        return;
    g_autofree char *part = tr_grouped((int64_t)unlogged), *whole = tr_grouped((int64_t)total);
    bool by_choice =
        tr_tables_fact(profile->tables, "window") || tr_profile_number(profile, "only_regions");
    tr_say("warning: %s of %s instructions ran unlogged and leave gaps; %s", part, whole,
           by_choice ? "the trace logs only its windows or regions, within its --range"
                     : "record with trrecord --range all");
}

void tr_warn_if_no_accesses(const tr_profile *profile)
{
    if (!tr_profile_number(profile, "mem"))
        tr_say("warning: the trace holds no data accesses; record with trrecord --mem");
}
