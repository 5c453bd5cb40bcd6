/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "watch.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "channel.h"

#define PAGE_NBYTES 4096
#define RING_NBYTES ((1 + 256) * PAGE_NBYTES)

static char *ring;

void tr_watch_open(void)
{
    struct perf_event_attr event = { .size = sizeof event,
                                     .type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_DUMMY,
                                     .sample_type = PERF_SAMPLE_TID,
                                     .sample_id_all = 1,
                                     .mmap = 1,
                                     .mmap2 = 1,
                                     .comm = 1,
                                     .comm_exec = 1,
                                     .task = 1,
                                     .context_switch = 1 };
    int fd = tr_must(syscall(SYS_perf_event_open, &event, -1, 0, -1, PERF_FLAG_FD_CLOEXEC),
                     "open a perf event");
    /* The kernel overwrites a read-only ring, so nobody has to tell it what was read. */
    ring = mmap(NULL, RING_NBYTES, PROT_READ, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED || madvise(ring, RING_NBYTES, MADV_DONTFORK))
        tr_channel_abort("map the perf ring");
    for (size_t offset = 0; offset < RING_NBYTES; offset += PAGE_NBYTES)
        (void)((volatile char *)ring)[offset];
}

void tr_watch_announce(void)
{
    tr_channel_call(TR_OP_WATCH, 0, ring, RING_NBYTES);
}
