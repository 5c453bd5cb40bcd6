/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files.h"

#include <errno.h>
#include <linux/fuse.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "events.h"
#include "hypercall.h"

struct file_request {
    struct tr_guest_time stamp;
    struct fuse_in_header header;
    struct fuse_write_in write;
};

#define MAX_EARLY_EXCHANGES 32
#define MAX_EARLY_NBYTES 256

static struct early_exchange {
    size_t request_nbytes, reply_nbytes;
    char request[MAX_EARLY_NBYTES], reply[MAX_EARLY_NBYTES];
} early[MAX_EARLY_EXCHANGES];
static size_t early_count;
static bool has_resumed;

static void keep_exchange(size_t request_nbytes, size_t reply_nbytes)
{
    if (early_count == MAX_EARLY_EXCHANGES ||
        MAX(request_nbytes, reply_nbytes) > MAX_EARLY_NBYTES) {
        errno = ENOBUFS;
        init_abort("keep a file request");
    }
    struct early_exchange *kept = &early[early_count++];
    kept->request_nbytes = request_nbytes;
    kept->reply_nbytes = reply_nbytes;
    memcpy(kept->request, init_request, request_nbytes);
    memcpy(kept->reply, init_reply, reply_nbytes);
}

static struct init_answer ask_server(unsigned op, size_t nbytes)
{
    struct init_answer answer = init_hypercall(op, 0, init_request, nbytes);
    if (!has_resumed)
        keep_exchange(nbytes, answer.nbytes);
    return answer;
}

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
    struct init_answer answer = ask_server(op, sizeof request->stamp + nbytes);
    if (answer.arg == -ECANCELED)
        answer.nbytes = refuse(&request->header);
    pass_messages(device->fd, answer.nbytes);
}

static void ask_for_owners(void)
{
    struct file_request *request = (struct file_request *)init_request;
    *request = (struct file_request){ .header = { sizeof request->header, TR_FS_USE_OWNERS } };
    ask_server(TR_OP_FILES, offsetof(struct file_request, write));
}

void init_files_open(int fd)
{
    static struct init_pollable device = { .handle = forward };
    device.fd = fd;
    init_events_add(&device, EPOLLIN);
    ask_for_owners();
}

void init_files_resume(void)
{
    has_resumed = true;
    for (const struct early_exchange *kept = early; kept < early + early_count; kept++) {
        struct init_answer answer =
            init_hypercall(TR_OP_FILES, 0, kept->request, kept->request_nbytes);
        if (answer.nbytes != kept->reply_nbytes ||
            memcmp(init_reply, kept->reply, answer.nbytes) != 0) {
            errno = ENOTDIR;
            init_abort("mount /proc, /sys and /dev");
        }
    }
}
