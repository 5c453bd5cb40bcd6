/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Answers what the guest and the module ask during one run. */
#ifndef TRRECORD_RUN_SESSION_H
#define TRRECORD_RUN_SESSION_H

#include "guest/protocol/requests.h"
#include "job.h"
#include "perf_maps.h"
#include "trrecord/fs/fs.h"
#include "trrecord/host/output.h"
#include "trrecord/machine/emulator.h"

/* What a replay needs to know of the standard streams. */
struct rec_stream_log {
    bool is_replay;
    bool is_rehearsal;                /* output goes nowhere, and there is no trace to name */
    int earlier_input_fd;             /* what a rehearsal took from the pipe, or -1 */
    int input_copy_fd;                /* takes the input that came through the pipe, or -1 */
    int64_t nwrites[3], broken_at[3]; /* by descriptor: the write that found no reader, or 0 */
};

struct rec_session {
    const struct rec_job *job;
    struct rec_fs *fs;
    struct rec_output *trace;
    struct rec_stream_log *streams;
    struct rec_perf_maps perf_maps;
    bool with_children, started, trace_is_lost;
    struct tr_guest_report report; /* as it starts, unless the guest got to its end */
    char *stream_error;            /* why a standard stream stopped the run, or NULL */
    GPtrArray *mapped_paths;       /* of the files that the guest mapped for writing */
    GHashTable *mapped_path_set;
    GArray *backtraces;     /* struct tr_backtrace, of killed or deadlocked threads */
    GChecksum *piped_input; /* NULL until the program asks for some */
    uint64_t ninsns;        /* counted so far; at the end, the total */
    bool last_was_progress;
    GString *scratch; /* holds a reply */
};

/* Borrows its arguments. */
void rec_session_init(struct rec_session *session, const struct rec_job *job, struct rec_fs *fs,
                      struct rec_output *trace, struct rec_stream_log *streams);
void rec_session_clear(struct rec_session *session);
/* Its context is the session. */
rec_answer_fn rec_session_answer;

#endif
