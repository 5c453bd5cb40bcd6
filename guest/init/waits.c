/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "waits.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include "channel.h"

#define MAX_DESCRIPTORS 65536

/* How /proc shows the pipe: as a descriptor, and as a member of an epoll set. */
static char pipe_link[32], pipe_member[48];

void tr_waits_prepare(void)
{
    struct stat pipe;
    tr_must(fstat(STDIN_FILENO, &pipe), "examine a pipe");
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
    char path[64], link[64] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", task, fd);
    if (readlink(path, link, sizeof link - 1) < 0)
        return false;
    return strcmp(link, pipe_link) == 0 ||
           (strcmp(link, "anon_inode:[eventpoll]") == 0 && set_holds_pipe(task, fd));
}

bool tr_waits_on_descriptor(pid_t task, const __u64 *args)
{
    return leads_to_pipe(task, (int)args[0]);
}

/* Rust's start-up code polls descriptor 0 for no event, only to see that it is open. */
bool tr_waits_in_poll(pid_t task, const __u64 *args)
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

bool tr_waits_in_select(pid_t task, const __u64 *args)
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
bool tr_waits_in_old_select(pid_t task, const __u64 *args)
{
    uint32_t words[2];
    return peek(task, args[0], words, sizeof words) &&
           tr_waits_in_select(task, (__u64[]){ words[0], words[1] });
}
