/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The program to run, as trrecord describes it. */
#ifndef GUEST_INIT_JOB_H
#define GUEST_INIT_JOB_H

#include "guest/protocol/requests.h"

struct init_guest_job {
    struct tr_job_header header;
    char *path;
    char **args, **variables; /* NULL-terminated */
    unsigned flags;           /* enum tr_job_flag */
};

/* Maps the memory for the job, which later children share. */
void init_job_prepare(void);
const struct init_guest_job *init_job_fetch(void);

#endif
