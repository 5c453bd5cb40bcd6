/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An init that looks for two of the host's folders as it boots, and stops with what it found. */
#include <errno.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <string.h>

#include "guest/init/hypercall.h"

static int look_up(const char *name)
{
    struct lookup {
        struct tr_guest_time now;
        struct fuse_in_header header;
        char name[8];
    } request = { .header = { .opcode = FUSE_LOOKUP, .nodeid = FUSE_ROOT_ID } };
    request.header.len = sizeof request - sizeof request.now;
    snprintf(request.name, sizeof request.name, "%s", name);
    init_hypercall(TR_OP_FILES, 0, &request, sizeof request);
    struct fuse_out_header reply;
    memcpy(&reply, init_reply, sizeof reply);
    return -reply.error;
}

int main(void)
{
    init_hypercall_open();
    const char *what = look_up("proc") == 0 ? "find /etc beside /proc" : "find /proc";
    errno = look_up("etc");
    init_abort(what);
}
