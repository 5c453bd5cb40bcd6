/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Init's end of the channel. Only its first thread may use it. */
#ifndef TR_INIT_CHANNEL_H
#define TR_INIT_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>

#include "guest/fs/layout.h"
#include "guest/relay.h"

#define TR_BUFFER_NBYTES (TR_FS_MAX_MESSAGE_NBYTES + 4096)

/* Buffers that the module can always reach, each of TR_BUFFER_NBYTES. */
extern char *tr_request, *tr_reply;

struct tr_answer {
    int arg;
    size_t nbytes; /* in tr_reply */
};

void tr_channel_open(void);
/* `request` must be resident: tr_request, or a mapping that cannot be paged. */
struct tr_answer tr_channel_call(unsigned op, int arg, const void *request, size_t nbytes);
/* Whether a call has been answered that the run is stopped. */
bool tr_channel_is_cancelled(void);
/* Ends the run, saying that init cannot do `what`, and why by errno. */
_Noreturn void tr_channel_abort(const char *what);
/* Returns the result of a system call, or ends the run if it failed. */
long tr_must(long result, const char *what);

#endif
