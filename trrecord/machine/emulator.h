/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One trbochs process, and trrecord's end of the socket to its module. */
#ifndef TRRECORD_MACHINE_EMULATOR_H
#define TRRECORD_MACHINE_EMULATOR_H

#include <stdbool.h>

#include "guest/protocol/hypercall.h"
#include "machine.h"

struct rec_request {
    uint32_t op;
    int32_t arg;
    const char *data; /* aligned, and followed by a zero byte */
    size_t nbytes;
};

struct rec_reply {
    int32_t arg;
    const void *data; /* borrowed until the next request */
    size_t nbytes;
    int fd; /* sent along and then closed, or -1 */
};

/* Returns false to stop the run. */
typedef bool rec_answer_fn(void *context, const struct rec_request *request,
                           struct rec_reply *reply);

struct rec_emulation {
    const struct rec_machine *machine;
    int snapshot_fd;
    int trace_fd;            /* or -1 */
    const GString *settings; /* a list */
    rec_answer_fn *answer;   /* for all else that is asked */
    void *context;
};

struct rec_finish {
    enum tr_stop stop; /* TR_STOP_FAILED too when trbochs would not start, or died */
    struct tr_outcome outcome;
    bool trace_has_end; /* in spite of such a death */
};

/* Runs trbochs to its end, and leaves no process behind. */
struct rec_finish rec_emulator_run(const struct rec_emulation *run);

/* Appends one "key=value" to a list. */
void rec_list_add(GString *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends how to execute the guest: the engine, and the environment's switches for tests. */
void rec_list_add_engine(GString *settings, bool interprets);

#endif
