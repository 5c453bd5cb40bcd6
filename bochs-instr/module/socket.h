/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The module's end of its socket to trrecord. See guest/protocol/hypercall.h. */
#ifndef BOCHS_INSTR_MODULE_SOCKET_H
#define BOCHS_INSTR_MODULE_SOCKET_H

#include <stdbool.h>
#include <stddef.h>

#include "guest/protocol/hypercall.h"

struct tb_reply {
    bool stop; /* trrecord wants the run to end */
    int32_t arg;
    int fd;     /* the caller's to close, or -1 */
    char *data; /* followed by a zero byte; lasts until the next call */
    size_t nbytes;
};

void tb_socket_open(int fd);
/* Exits if trrecord has gone, as nobody is left to tell. */
struct tb_reply tb_socket_call(uint32_t op, int32_t arg, const void *request, size_t nbytes);
void tb_socket_send_last(enum tr_stop why, const struct tr_outcome *outcome);

#endif
