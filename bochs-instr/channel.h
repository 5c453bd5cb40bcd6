/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How the guest's init, the module and trrecord talk. Every exchange is one request and one
 * reply, and the guest's time stands still during it, so the host's speed leaves no mark.
 */
#ifndef TR_CHANNEL_H
#define TR_CHANNEL_H

#include <stdint.h>

#define TR_CHANNEL_PORT 0x7472
#define TR_CHANNEL_MAX_NBYTES (4U << 20) /* of a request or a reply */

enum tr_op {
    /* From the boot sector, in AL: load Linux. Its real-mode part lands at TR_BOOT_SEGMENT. */
    TR_OP_BOOT = 1,

    /* From init to the module. */
    TR_OP_SNAPSHOT, /* save the machine and stop; the call returns in each restored run */
    TR_OP_WATCH,    /* the request is the mapping of a perf ring: see perf_ring.h */
    TR_OP_TARGET,   /* arg: the pid to count, from its next execve */
    TR_OP_EXIT,     /* arg: its wait status. Ends the run. */
    TR_OP_ABORT,    /* the request says why the run cannot go on. Ends the run. */

    /* From the module to trrecord. */
    TR_OP_SETTINGS = 0x40, /* reply: a list of settings: see settings.h */
    TR_OP_OPEN_CODE,       /* request: struct tr_code_query; reply: struct tr_code_file */
    TR_OP_PROGRESS,        /* request: uint64_t instructions so far */
    TR_OP_FACTS,           /* arg: enum tr_stop; reply: a list of facts for the trace's end */
    TR_OP_PERF_MAP,        /* reply: more of the perf maps' text; repeated until it is empty */
    TR_OP_DONE,            /* arg: enum tr_stop; request: struct tr_outcome. The last message. */

    /* From here up, init speaks to trrecord and the module only carries the bytes. */
    TR_OP_FIRST_RELAYED = 0x80
};

#define TR_BOOT_SEGMENT 0x1000
#define TR_BOOT_STACK 0xe000 /* SP, with SS and the data segments at TR_BOOT_SEGMENT */

/*
 * Init writes any byte to the port with RDI pointing here. This and both buffers must be
 * resident, and this and the reply writable without a fault.
 */
struct tr_call {
    uint32_t op;
    int32_t arg; /* replaced by the reply's; -EFAULT or -EINVAL when the module refuses the call */
    uint64_t request_vaddr, request_nbytes;
    uint64_t reply_vaddr, reply_nbytes; /* the room, replaced by the reply's length */
};

/* On the stream socket between the module and trrecord, this comes before each payload. */
struct tr_message {
    uint32_t op; /* a reply repeats it, or holds 0 to stop the run as TR_STOP_INTERRUPTED */
    int32_t arg;
    uint32_t nbytes;
};

/* A "list" above is a series of "key=value" strings, each ended by a zero byte. */

/* A file that the guest mapped as code. The guest's path follows, ended by a zero byte. */
struct tr_code_query {
    uint64_t inode; /* on the file system that trrecord serves; 0 when it lies elsewhere */
};

/* Its path for the trace follows. When it can be read, a descriptor comes with the header. */
struct tr_code_file {
    char sha256[65]; /* "" with no descriptor */
};

enum tr_stop {
    TR_STOP_SNAPSHOT,     /* booted and saved */
    TR_STOP_EXITED,       /* TR_OP_EXIT */
    TR_STOP_ABORTED,      /* TR_OP_ABORT */
    TR_STOP_LIMIT,        /* max_instructions */
    TR_STOP_WINDOWS_DONE, /* the last window is recorded, and the program has more to do */
    TR_STOP_INTERRUPTED,  /* SIGINT, SIGTERM or SIGHUP, or a reply that said so */
    TR_STOP_CRASHED,      /* the guest's kernel panicked, halted or reset the machine */
    TR_STOP_FAILED        /* the module or Bochs could not go on; the trace may have no end */
};

struct tr_outcome {
    int32_t wait_status;         /* with TR_STOP_EXITED */
    uint32_t started;            /* whether the target's execve got far enough to be counted */
    uint32_t uncounted_children; /* processes that the target started, when they are left out */
    char text[244];              /* the cause of an abort, crash or failure */
};

#endif
