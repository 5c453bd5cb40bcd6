/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One trbochs process, and trrecord's end of the channel to its module. */
#ifndef TR_RECORD_EMULATOR_H
#define TR_RECORD_EMULATOR_H

#include <stdbool.h>

#include "bochs-instr/channel.h"
#include "machine.h"

struct tr_request {
    uint32_t op;
    int32_t arg;
    const char *data; /* aligned, and followed by a zero byte */
    size_t nbytes;
};

struct tr_reply {
    int32_t arg;
    const void *data; /* borrowed until the next request */
    size_t nbytes;
    int fd; /* sent along and then closed, or -1 */
};

/* Returns false to stop the run. */
typedef bool tr_answer_fn(void *context, const struct tr_request *request, struct tr_reply *reply);

struct tr_emulation {
    const struct tr_machine *machine;
    int snapshot_fd;
    int trace_fd;            /* or -1 */
    const GString *settings; /* a list */
    tr_answer_fn *answer;    /* for all else that is asked; may be NULL */
    void *context;
};

struct tr_finish {
    enum tr_stop stop; /* TR_STOP_FAILED too when trbochs would not start, or died */
    struct tr_outcome outcome;
    bool trace_has_end; /* in spite of such a death */
};

/* Runs trbochs to its end, and leaves no process behind. */
struct tr_finish tr_emulator_run(const struct tr_emulation *run);

/* Appends one "key=value" to a list. */
void tr_list_add(GString *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
