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

/* The job's memory lasts as long as the machine. */
void init_job_fetch(struct init_guest_job *job);

#endif
