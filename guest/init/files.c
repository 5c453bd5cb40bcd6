/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files.h"

#include <errno.h>
#include <linux/fuse.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "events.h"
#include "hypercall.h"

struct file_request {
    struct tr_guest_time stamp;
    struct fuse_in_header header;
    struct fuse_write_in write;
};

/* A release counts, since the host may only then learn that a write failed. */
static bool is_write_back(const struct file_request *request)
{
    return request->header.opcode == FUSE_RELEASE ||
           (request->header.opcode == FUSE_WRITE && request->write.write_flags & FUSE_WRITE_CACHE);
}

static size_t refuse(const struct fuse_in_header *header)
{
    if (header->opcode == FUSE_FORGET || header->opcode == FUSE_BATCH_FORGET ||
        header->opcode == FUSE_INTERRUPT)
        return 0;
    struct fuse_out_header refusal = { sizeof refusal, -EIO, header->unique };
    memcpy(init_reply, &refusal, sizeof refusal);
    return sizeof refusal;
}

/* A reply may come with notices. ENOENT: the task or the inode that one is for is gone. */
static void pass_messages(int fd, size_t nbytes)
{
    struct fuse_out_header header;
    for (size_t at = 0; at < nbytes; at += header.len) {
        memcpy(&header, init_reply + at, sizeof header);
        if (write(fd, init_reply + at, header.len) < 0 && errno != ENOENT)
            init_abort("answer a file request");
    }
}

static void forward(struct init_pollable *device)
{
    struct file_request *request = (struct file_request *)init_request;
    ssize_t nbytes =
        read(device->fd, init_request + sizeof request->stamp, TR_FS_MAX_MESSAGE_NBYTES);
    if (nbytes < 0 && (errno == EAGAIN || errno == ENOENT))
        return;
    init_must(nbytes, "read a file request");

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    request->stamp = (struct tr_guest_time){ now.tv_sec, now.tv_nsec };
    unsigned op = is_write_back(request) ? TR_OP_WRITE_BACK : TR_OP_FILES;
    struct init_answer answer = init_hypercall(op, 0, request, sizeof request->stamp + nbytes);
    if (answer.arg == -ECANCELED)
        answer.nbytes = refuse(&request->header);
    pass_messages(device->fd, answer.nbytes);
}

void init_files_open(int fd)
{
    static struct init_pollable device = { .handle = forward };
    device.fd = fd;
    init_events_add(&device, EPOLLIN);
}
