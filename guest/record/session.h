/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Answers what the guest and the module ask during one run. */
#ifndef TR_RECORD_SESSION_H
#define TR_RECORD_SESSION_H

#include "emulator.h"
#include "guest/fs/fs.h"
#include "guest/relay.h"
#include "job.h"
#include "output.h"
#include "perf_maps.h"

/* What a replay needs to know of the standard streams. */
struct tr_stream_log {
    bool is_replay;
    int input_copy_fd;                /* takes the input that came through the pipe, or -1 */
    int64_t nwrites[3], broken_at[3]; /* by descriptor: the write that found no reader, or 0 */
};

struct tr_session {
    const struct tr_job *job;
    struct tr_fs *fs;
    struct tr_output *trace;
    struct tr_stream_log *streams;
    struct tr_perf_maps perf_maps;
    bool with_children, started, trace_is_lost;
    struct tr_guest_report report; /* as it starts, unless the guest got to its end */
    char *stream_error;            /* why a standard stream stopped the run, or NULL */
    GPtrArray *mapped_paths;       /* of the files that the guest mapped for writing */
    GHashTable *mapped_path_set;
    GArray *whereabouts;    /* struct tr_whereabouts, of killed or deadlocked threads */
    GChecksum *piped_input; /* NULL until the program asks for some */
    GString *scratch;       /* holds a reply */
};

/* Borrows its arguments. */
void tr_session_init(struct tr_session *session, const struct tr_job *job, struct tr_fs *fs,
                     struct tr_output *trace, struct tr_stream_log *streams);
void tr_session_clear(struct tr_session *session);
/* Its context is the session. */
tr_answer_fn tr_session_answer;

#endif
