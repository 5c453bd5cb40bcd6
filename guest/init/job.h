/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The program to run, as trrecord describes it. */
#ifndef TR_INIT_JOB_H
#define TR_INIT_JOB_H

#include "guest/relay.h"

struct tr_guest_job {
    struct tr_job_header header;
    char *path;
    char **args, **variables; /* NULL-terminated */
    unsigned flags;           /* enum tr_job_flag */
};

/* The job's memory lasts as long as the machine. */
void tr_job_fetch(struct tr_guest_job *job);

#endif
