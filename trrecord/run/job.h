/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the guest is to run: the program, its arguments, its environment and its input. */
#ifndef TRRECORD_RUN_JOB_H
#define TRRECORD_RUN_JOB_H

#include "options.h"

/* Starts as zeros. */
struct rec_job {
    char *path;           /* in the guest */
    char *first_arg;      /* its argv[0] */
    char **variables;     /* the guest's whole environment */
    int64_t input_offset; /* as in struct tr_job_header */
    bool has_terminal;
    GByteArray *bytes; /* for TR_OP_JOB */
};

/* Returns 0, or says why it cannot run and returns an exit status. */
int rec_job_make(struct rec_job *job, const struct rec_options *options);
/* Makes `has_terminal` and `bytes` from the rest. */
void rec_job_serialize(struct rec_job *job, const struct rec_options *options);
void rec_job_clear(struct rec_job *job);

#endif
