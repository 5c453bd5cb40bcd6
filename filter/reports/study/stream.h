/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A walk one logged instruction at a time, each with its data accesses. */
#ifndef FILTER_REPORTS_STUDY_STREAM_H
#define FILTER_REPORTS_STUDY_STREAM_H

#include "filter/cost/addresses.h"

struct tf_execution {
    const struct tf_walk_event *event;
    uint32_t number; /* of `insn` in the tables */
    const struct tr_insn *insn;
    uint64_t at;
    bool taken; /* of a conditional branch */
    const struct tr_access *accesses;
    size_t naccesses;
    const struct tr_page_map *pages; /* NULL unless addresses are to be physical */
};

/* Returns false to end the stream early. */
typedef bool tf_execution_visitor(const struct tf_execution *execution, void *data);

struct tf_stream {
    const tf_profile *profile;
    const struct tf_selection *selection; /* NULL for the profile's */
    bool takes_prefetches;                /* or else such an instruction has no access */
    tf_execution_visitor *visit;
    void *data;
    /* The rest are results. */
    uint64_t logged, unlogged;
    uint32_t thread;
    bool mixes_threads, is_physical;
};

bool tf_stream_walk(struct tf_stream *stream, GError **error);

/* Each tells the user of one way in which the result is not the whole story. */
void tf_warn_of_unlogged(const tf_profile *profile, uint64_t unlogged, uint64_t total);
void tf_warn_if_no_accesses(const tf_profile *profile);

/* A REP's accesses take turns, so visit all of them once in each of these iterations. */
static inline uint64_t tf_execution_iterations(const struct tf_execution *execution)
{
    return execution->naccesses ? execution->accesses[0].count : 0;
}

#endif
