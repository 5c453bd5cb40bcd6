/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "events.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "hypercall.h"

static int epoll_fd;

void init_events_open(void)
{
    epoll_fd = init_must(epoll_create1(EPOLL_CLOEXEC), "make an epoll set");
}

void init_events_add(struct init_pollable *source, uint32_t events)
{
    struct epoll_event event = { .events = events, .data.ptr = source };
    init_must(epoll_ctl(epoll_fd, EPOLL_CTL_ADD, source->fd, &event), "add to an epoll set");
}

bool init_events_handle(bool wait)
{
    struct epoll_event event;
    if (!init_must(TEMP_FAILURE_RETRY(epoll_wait(epoll_fd, &event, 1, wait ? -1 : 0)), "wait"))
        return false;
    struct init_pollable *source = event.data.ptr;
    source->handle(source);
    return true;
}
