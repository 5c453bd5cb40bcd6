/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "waits.h"

#include <fcntl.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include "hypercall.h"
#include "procfs.h"

#define MAX_DESCRIPTORS 65536
#define REGISTERED_RING_FLAG (1U << 4) /* of io_uring_enter; older headers lack it */

/* How /proc shows the pipe: as a descriptor, and as a member of an epoll set. */
static char pipe_link[32], pipe_member[48];

void init_waits_prepare(void)
{
    struct stat pipe;
    init_must(fstat(STDIN_FILENO, &pipe), "examine a pipe");
    snprintf(pipe_link, sizeof pipe_link, "pipe:[%lu]", pipe.st_ino);
    snprintf(pipe_member, sizeof pipe_member, " ino:%lx sdev:%x\n", pipe.st_ino,
             minor(pipe.st_dev));
}

static bool peek(pid_t task, __u64 vaddr, void *data, size_t nbytes)
{
    struct iovec ours = { data, nbytes }, theirs = { (void *)vaddr, nbytes };
    return process_vm_readv(task, &ours, 1, &theirs, 1, 0) == (ssize_t)nbytes;
}

/* The set is read when it is waited on, since libuv fills it through io_uring, not epoll_ctl. */
static bool set_holds_pipe(pid_t task, int fd)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%d/fdinfo/%d", task, fd);
    FILE *members = fopen(path, "re");
    if (!members)
        return false;
    bool found = false;
    while (!found && fgets(line, sizeof line, members))
        found = strstr(line, pipe_member);
    fclose(members);
    return found;
}

static bool leads_to_pipe(pid_t task, int fd)
{
    return init_proc_fd_is(task, fd, pipe_link) ||
           (init_proc_fd_is(task, fd, "anon_inode:[eventpoll]") && set_holds_pipe(task, fd));
}

bool init_waits_on_descriptor(pid_t task, const __u64 *args)
{
    return leads_to_pipe(task, (int)args[0]);
}

/* Rust's start-up code polls descriptor 0 for no event, only to see that it is open. */
bool init_waits_in_poll(pid_t task, const __u64 *args)
{
    struct pollfd entry;
    for (uint32_t i = 0; i < (uint32_t)args[1] && i < MAX_DESCRIPTORS; i++) {
        if (!peek(task, args[0] + i * sizeof entry, &entry, sizeof entry))
            return false;
        if ((entry.events & (POLLIN | POLLRDNORM)) && leads_to_pipe(task, entry.fd))
            return true;
    }
    return false;
}

bool init_waits_in_select(pid_t task, const __u64 *args)
{
    uint32_t readers = 0;
    uint32_t count = (uint32_t)args[0] < MAX_DESCRIPTORS ? args[0] : MAX_DESCRIPTORS;
    /* The kernel reads no further than its table of descriptors, so the set may be shorter. */
    for (uint32_t fd = 0; fd < count; fd++) {
        if (fd % 32 == 0 && !peek(task, args[1] + fd / 8, &readers, sizeof readers))
            return false;
        if ((readers >> fd % 32 & 1) && leads_to_pipe(task, fd))
            return true;
    }
    return false;
}

/* It takes its arguments from memory. */
bool init_waits_in_old_select(pid_t task, const __u64 *args)
{
    uint32_t words[2];
    return peek(task, args[0], words, sizeof words) &&
           init_waits_in_select(task, (__u64[]){ words[0], words[1] });
}

struct ring_search {
    pid_t task;
    bool suspects_registered_files;
};

/* The descriptor that a request reads or waits to read, or -1. */
static int source_of(const struct io_uring_sqe *request, bool *is_registered)
{
    *is_registered = request->flags & IOSQE_FIXED_FILE;
    switch (request->opcode) {
    case IORING_OP_READ:
    case IORING_OP_READV:
    case IORING_OP_READ_FIXED:
        return request->fd;
    case IORING_OP_POLL_ADD:
        return request->poll_events & (POLLIN | POLLRDNORM) ? request->fd : -1;
    case IORING_OP_SPLICE:
    case IORING_OP_TEE:
        *is_registered = request->splice_flags & SPLICE_F_FD_IN_FIXED;
        return request->splice_fd_in;
    default:
        return -1;
    }
}

static bool any_reads_pipe(const struct ring_search *search, const struct io_uring_sqe *requests,
                           size_t count)
{
    uint8_t tried[MAX_DESCRIPTORS / 8] = { 0 };
    for (size_t i = 0; i < count; i++) {
        bool is_registered;
        int fd = source_of(&requests[i], &is_registered);
        if (fd >= 0 && is_registered && search->suspects_registered_files)
            return true;
        if (fd < 0 || fd >= MAX_DESCRIPTORS || is_registered || tried[fd / 8] >> fd % 8 & 1)
            continue;
        tried[fd / 8] |= 1 << fd % 8;
        if (leads_to_pipe(search->task, fd))
            return true;
    }
    return false;
}

/* The whole array is searched, since a polling thread of the kernel may have taken the request. */
static bool ring_reads_pipe(int fd, const void *context)
{
    const struct ring_search *search = context;
    pid_t task = search->task;
    int ring =
        init_proc_fd_is(task, fd, "anon_inode:[io_uring]") ? init_proc_copy_fd(task, fd) : -1;
    if (ring < 0)
        return false;
    char info[256];
    init_proc_read(info, sizeof info, "/proc/%d/fdinfo/%d", task, fd);
    /* Before Linux 5.16 the size is not shown, but there is at least a page. */
    size_t count = (init_proc_number(info, "\nSqMask:") | 63) + 1;
    size_t nbytes = count * sizeof(struct io_uring_sqe);
    void *requests = mmap(NULL, nbytes, PROT_READ, MAP_SHARED, ring, IORING_OFF_SQES);
    close(ring);
    if (requests == MAP_FAILED)
        return false;
    bool found = any_reads_pipe(search, requests, count);
    munmap(requests, nbytes);
    return found;
}

bool init_waits_in_ring(pid_t task, const __u64 *args)
{
    struct ring_search search = { task, false };
    return args[3] & REGISTERED_RING_FLAG
               ? init_proc_any(ring_reads_pipe, &search, "/proc/%d/fd", task)
               : ring_reads_pipe((int)args[0], &search);
}

static bool ring_or_set_wants_pipe(int fd, const void *context)
{
    const struct ring_search *search = context;
    return ring_reads_pipe(fd, search) || set_holds_pipe(search->task, fd);
}

bool init_waits_maybe(pid_t task)
{
    struct ring_search search = { task, true };
    return fcntl(STDIN_FILENO, F_GETFL) & O_ASYNC ||
           init_proc_any(ring_or_set_wants_pipe, &search, "/proc/%d/fd", task);
}

bool init_waits_by_registering(pid_t task, const __u64 *args)
{
    struct io_uring_rsrc_update update = { .data = args[2] };
    uint32_t opcode = args[1];
    if (opcode != IORING_REGISTER_FILES &&
        (opcode != IORING_REGISTER_FILES_UPDATE || !peek(task, args[2], &update, sizeof update)))
        return false;
    int fd;
    for (uint32_t i = 0; i < (uint32_t)args[3] && i < MAX_DESCRIPTORS; i++)
        if (peek(task, update.data + i * sizeof fd, &fd, sizeof fd) && fd >= 0 &&
            leads_to_pipe(task, fd))
            return true;
    return false;
}
