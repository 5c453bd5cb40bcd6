/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One run of the guest, from finding its snapshot to the exit status. */
#ifndef TRRECORD_RUN_RUN_H
#define TRRECORD_RUN_RUN_H

#include "session.h"
#include "trrecord/fs/journal.h"
#include "trrecord/host/fingerprint.h"

/* The host's paths that shape what the guest sees. The arrays own their strings and end in NULL. */
struct rec_paths {
    char *working_dir;
    GPtrArray *writable, *pinned, *hidden;
};

struct rec_run {
    struct rec_options *options;
    struct rec_job job;
    struct rec_parts parts;
    struct rec_paths paths;
    struct rec_output trace;
    char *claimed_path; /* the trace's, with --output-dir; or NULL */
    struct rec_stream_log streams;
    struct rec_journal *journal; /* for a bundle or a replay, or NULL */
    char *root_digest;           /* or NULL */
    bool is_format_1;            /* it replays such a bundle */
    char *clock_metadata;        /* "key=value": what a rehearsal found, or NULL */

    /* With a journal, what came of it. */
    bool is_repeatable; /* it left a trace, and nothing on the host cut it short */
    struct rec_fingerprint fingerprint;
    GPtrArray *sought; /* the hidden files that the guest asked for, or NULL */
};

void rec_run_init(struct rec_run *run, struct rec_options *options);
void rec_run_clear(struct rec_run *run);

/* Opens a file to write, which is not `spared`. Says why it fails, and returns an exit status. */
int rec_run_open_output(struct rec_output *output, const char *name, const char *spared);
/* Finds the job, parts, paths and trace on this host. Returns 0 or an exit status. */
int rec_run_prepare(struct rec_run *run);
void rec_run_hide(struct rec_run *run, const struct rec_output *output);
/* Says what the user should know, and returns the exit status. */
int rec_run_execute(struct rec_run *run);
/*
 * For --check-clock: runs the program at a faster clock first, leaving the host's files and the
 * standard streams for the real run as they were. Returns 0 or an exit status.
 */
int rec_run_rehearse(struct rec_run *run);

#endif
