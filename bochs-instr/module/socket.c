/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/core.h"
#include "common/io.h"

static int socket_fd = -1;
static char reply_data[TR_MESSAGE_MAX_NBYTES + 1];

void tb_socket_open(int fd)
{
    socket_fd = fd;
}

/* Header and payload go in one call, so that trrecord is woken once. */
static bool send_message(struct tr_message header, const void *data)
{
    struct iovec parts[] = { { &header, sizeof header }, { (void *)data, header.nbytes } };
    ssize_t sent = TEMP_FAILURE_RETRY(writev(socket_fd, parts, sizeof parts / sizeof *parts));
    if (sent < (ssize_t)sizeof header)
        return false;
    size_t done = sent - sizeof header;
    return done == header.nbytes ||
           tr_write_all(socket_fd, (const char *)data + done, header.nbytes - done);
}

static bool receive_header(struct tr_message *header, int *fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *fd)];
    struct iovec part = { header, sizeof *header };
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control
    };
    ssize_t got = TEMP_FAILURE_RETRY(recvmsg(socket_fd, &message, MSG_CMSG_CLOEXEC));
    if (got <= 0)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (rights && rights->cmsg_type == SCM_RIGHTS)
        memcpy(fd, CMSG_DATA(rights), sizeof *fd);
    return tr_read_all(socket_fd, (char *)header + got, sizeof *header - got);
}

struct tb_reply tb_socket_call(uint32_t op, int32_t arg, const void *request, size_t nbytes)
{
    struct tr_message header = { op, arg, nbytes, sched_getcpu() };
    struct tr_binding binding = { 0 };
    tr_core_bind(&binding, header.core);
    int fd = -1;
    if (!send_message(header, request) || !receive_header(&header, &fd) ||
        header.nbytes > TR_MESSAGE_MAX_NBYTES || !tr_read_all(socket_fd, reply_data, header.nbytes))
        _exit(EXIT_FAILURE);
    tr_core_release(&binding);
    reply_data[header.nbytes] = 0;
    return (struct tb_reply){ header.op != op, header.arg, fd, reply_data, header.nbytes };
}

void tb_socket_send_last(enum tr_stop why, const struct tr_outcome *outcome)
{
    send_message((struct tr_message){ TR_OP_DONE, why, sizeof *outcome, -1 }, outcome);
}
