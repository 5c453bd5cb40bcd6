/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How the guest's init, the module and trrecord talk. Every exchange is one request and one
 * reply, and the guest's time stands still during it, so the host's speed leaves no mark.
 */
#ifndef GUEST_PROTOCOL_HYPERCALL_H
#define GUEST_PROTOCOL_HYPERCALL_H

#include "common/code_location.h"

#define TR_HYPERCALL_PORT 0x7472
#define TR_MESSAGE_MAX_NBYTES (4U << 20) /* of a request or a reply */
/* How trbochs tells trrecord that the host's memory ran out, as any thread may find at any time. */
#define TR_EXIT_NO_MEMORY 12

enum tr_op {
    /* From the boot sector, in AL: load Linux. Its real-mode part lands at TR_BOOT_SEGMENT. */
    TR_OP_BOOT = 1,

    /* From init to the module. A bundle brings its own init, so these keep their numbers. */
    TR_OP_SNAPSHOT,   /* save the machine and stop; the call returns in each restored run */
    TR_OP_WATCH,      /* the request is the mapping of a perf ring: see perf_ring.h */
    TR_OP_TARGET,     /* arg: the pid to count, from its next execve */
    TR_OP_EXIT,       /* arg: its wait status. Ends the run. */
    TR_OP_ABORT,      /* the request says why the run cannot go on. Ends the run. */
    TR_OP_HEARTBEAT,  /* the reply's arg: whether any other process has run since the last one */
    TR_OP_BLOCKED,    /* request: struct tr_blocked_thread, for the deadlock that follows */
    TR_OP_DEADLOCK,   /* no task can ever wake. Stops the run. */
    TR_OP_WRITE_BACK, /* forwarded like those below, but also once the run is stopped */
    TR_OP_KALLSYMS,   /* before the snapshot. Request: more of /proc/kallsyms */

    /* From the module to trrecord. */
    TR_OP_SETTINGS = 0x40, /* reply: a list of settings: see settings.h */
    TR_OP_OPEN_CODE,       /* request: struct tr_code_query; reply: struct tr_code_file */
    TR_OP_PROGRESS,        /* request: uint64_t instructions so far */
    TR_OP_SHARED_MAP,      /* request: the guest's path of a file that a mapping can change */
    TR_OP_BACKTRACE,       /* request: struct tr_backtrace, of a killed or a blocked thread */
    TR_OP_METADATA,        /* arg: enum tr_stop; reply: a list of metadata for the trace's end */
    TR_OP_PERF_MAP,        /* reply: more of the perf maps' text; repeated until it is empty */
    TR_OP_NOTICE,          /* request: a line for the user */
    TR_OP_DONE,            /* arg: enum tr_stop; request: struct tr_outcome. The last message. */

    /* From here up, init speaks to trrecord and the module only carries the bytes. */
    TR_OP_FIRST_FORWARDED = 0x80
};

/*
 * When a run stops while the guest may hold dirty pages, the module ends the trace and moves the
 * clock on to init's next heartbeat. From then on it answers -ECANCELED to all but TR_OP_WRITE_BACK
 * and TR_OP_EXIT, and init kills the program, which writes the pages back.
 */
#define TR_HEARTBEAT_SECONDS 60

#define TR_BOOT_SEGMENT 0x1000
#define TR_BOOT_STACK 0xe000 /* SP, with SS and the data segments at TR_BOOT_SEGMENT */

/*
 * Init writes any byte to the port with RDI pointing here. This and both buffers must be
 * resident, and this and the reply writable without a fault.
 */
struct tr_hypercall {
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
    int32_t core; /* in a request, the host's core on which the module waits; else -1 */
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

struct tr_blocked_thread {
    uint32_t tid;
    char name[16], wait[32]; /* its comm, and its system call or the like */
};

struct tr_backtrace {
    struct tr_blocked_thread thread;      /* only the tid, if it was killed */
    uint32_t nlocations;                  /* 0 when it was not recorded */
    struct tr_code_location locations[5]; /* where it is, then the logged calls that led there */
};

enum tr_stop {
    TR_STOP_SNAPSHOT,     /* booted and saved */
    TR_STOP_EXITED,       /* TR_OP_EXIT */
    TR_STOP_ABORTED,      /* TR_OP_ABORT */
    TR_STOP_LIMIT,        /* max_instructions */
    TR_STOP_WINDOWS_DONE, /* the last window is recorded, and the program has more to do */
    TR_STOP_INTERRUPTED,  /* SIGINT, SIGTERM or SIGHUP, or a reply that said so */
    TR_STOP_DEADLOCKED,   /* TR_OP_DEADLOCK */
    TR_STOP_CRASHED,      /* the guest's kernel panicked, halted or reset the machine */
    TR_STOP_FAILED        /* the module or Bochs could not go on; the trace may have no end */
};

struct tr_outcome {
    int32_t wait_status;         /* with TR_STOP_EXITED */
    uint32_t started;            /* whether the target's execve got far enough to be counted */
    uint32_t uncounted_children; /* processes that the target started, when they are left out */
    uint32_t wrote_back;         /* whether init got to its end, so that no page is left dirty */
    char text[244];              /* the cause of an abort, crash or failure */
};

#endif
