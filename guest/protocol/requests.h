/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the guest's init and trrecord say to each other, with the module as the carrier. */
#ifndef GUEST_PROTOCOL_REQUESTS_H
#define GUEST_PROTOCOL_REQUESTS_H

#include <stdint.h>

#include "hypercall.h"

enum tr_forwarded_op {
    TR_OP_JOB = TR_OP_FIRST_FORWARDED, /* arg: an offset; reply: that part of the job, or nothing */
    TR_OP_FILES,  /* request: struct tr_guest_time, then a FUSE request; reply: FUSE's, if any */
    TR_OP_INPUT,  /* reply: a block of standard input; a short one is the last */
    TR_OP_OUTPUT, /* arg: 1 or 2; request: the bytes; the reply's arg is -EPIPE with no reader */
    TR_OP_REPORT  /* request: struct tr_guest_report. It comes just before TR_OP_EXIT. */
};

#define TR_JOB_PART_NBYTES 65536
#define TR_INPUT_BLOCK_NBYTES 4096
#define TR_INPUT_IS_PIPE (-1)

#define TR_TTY_COLUMNS 80
#define TR_TTY_ROWS 24

#define TR_GUEST_PID 1000
#define TR_GUEST_HOME "/dev/home" /* empty, writable and the guest's own */

/*
 * All that the guest learns of a run, so it holds nothing that only chooses what is recorded.
 * The path to execute, the arguments and the environment follow, each ended by a zero byte.
 * Then comes a byte of enum tr_job_flag, unless it is 0: an older bundle's init must get the same
 * job.
 */
struct tr_job_header {
    uint64_t seed;
    uint64_t stack_nbytes;
    int64_t input_offset; /* in TR_GUEST_STDIN, or TR_INPUT_IS_PIPE */
    uint32_t nargs, nvariables;
};

enum tr_job_flag { TR_JOB_TTY = 1 };

struct tr_guest_time {
    int64_t seconds, nanoseconds;
};

struct tr_guest_report {
    int64_t input_offset; /* where the program left a file; negative for a pipe */
    int32_t exec_errno;   /* 0 when the program started */
    uint32_t oom_kills;
    uint32_t left_processes; /* whether any outlived the program, and were killed */
};

#endif
