/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One run of the guest, from finding its snapshot to the exit status. */
#ifndef TRRECORD_RUN_RUN_H
#define TRRECORD_RUN_RUN_H

#include "session.h"
#include "trrecord/fs/journal.h"

/* The host's paths that shape what the guest sees. The arrays own their strings and end in NULL. */
struct tr_places {
    char *working_dir;
    GPtrArray *writable, *pinned, *hidden;
};

struct tr_run {
    struct tr_options *options;
    struct tr_job job;
    struct tr_parts parts;
    struct tr_places places;
    struct tr_output trace;
    struct tr_stream_log streams;
    struct tr_journal *journal; /* for a bundle or a replay, or NULL */

    /* With a journal, what came of it. */
    bool is_repeatable;    /* it left a trace, and nothing on the host cut it short */
    char trace_sha256[65]; /* of the inflated bytes */
    GPtrArray *sought;     /* the hidden files that the guest asked for, or NULL */
};

void tr_run_init(struct tr_run *run, struct tr_options *options);
void tr_run_clear(struct tr_run *run);

/* Opens a file to write, which is not `spared`. Says why it fails, and returns an exit status. */
int tr_run_open_output(struct tr_output *output, const char *name, const char *spared);
/* Finds the job, parts, places and trace on this host. Returns 0 or an exit status. */
int tr_run_prepare(struct tr_run *run);
void tr_run_hide(struct tr_run *run, const struct tr_output *output);
/* Says what the user should know, and returns the exit status. */
int tr_run_execute(struct tr_run *run);

#endif
