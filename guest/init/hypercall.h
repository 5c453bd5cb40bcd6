/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Init's hypercalls. Only its first thread may make them. */
#ifndef GUEST_INIT_HYPERCALL_H
#define GUEST_INIT_HYPERCALL_H

#include <stdbool.h>
#include <stddef.h>

#include "guest/protocol/files.h"
#include "guest/protocol/requests.h"

#define INIT_BUFFER_NBYTES (TR_FS_MAX_MESSAGE_NBYTES + 4096)

/* Buffers that the module can always reach, each of INIT_BUFFER_NBYTES. */
extern char *init_request, *init_reply;

struct init_answer {
    int arg;
    size_t nbytes; /* in init_reply */
};

void init_hypercall_open(void);
/* `request` must be resident: init_request, or a mapping that cannot be paged. */
struct init_answer init_hypercall(unsigned op, int arg, const void *request, size_t nbytes);
/* Whether a call has been answered that the run is stopped. */
bool init_is_cancelled(void);
/* Ends the run, saying that init cannot do `what`, and why by errno. */
_Noreturn void init_abort(const char *what);
/* Returns the result of a system call, or ends the run if it failed. */
long init_must(long result, const char *what);

#endif
