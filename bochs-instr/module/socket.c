/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "socket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/io.h"

static int socket_fd = -1;
static char reply_data[TR_MESSAGE_MAX_NBYTES + 1];

void tb_socket_open(int fd)
{
    socket_fd = fd;
}

static bool send_message(uint32_t op, int32_t arg, const void *data, size_t nbytes)
{
    struct tr_message header = { op, arg, nbytes };
    return tr_write_all(socket_fd, &header, sizeof header) && tr_write_all(socket_fd, data, nbytes);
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
    struct tr_message header;
    int fd = -1;
    if (!send_message(op, arg, request, nbytes) || !receive_header(&header, &fd) ||
        header.nbytes > TR_MESSAGE_MAX_NBYTES || !tr_read_all(socket_fd, reply_data, header.nbytes))
        _exit(EXIT_FAILURE);
    reply_data[header.nbytes] = 0;
    return (struct tb_reply){ header.op != op, header.arg, fd, reply_data, header.nbytes };
}

void tb_socket_send_last(enum tr_stop why, const struct tr_outcome *outcome)
{
    send_message(TR_OP_DONE, why, outcome, sizeof *outcome);
}
