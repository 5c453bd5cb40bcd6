/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "watch.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hypercall.h"
#include "procfs.h"

#define PAGE_NBYTES 4096
#define RING_NBYTES ((1 + 256) * PAGE_NBYTES)

static char *ring;

static int open_event(struct perf_event_attr *event)
{
    return syscall(SYS_perf_event_open, event, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Or 0, from a kernel that has no tracepoints. */
static unsigned long signal_tracepoint(void)
{
    static const char folder[] = "/sys/kernel/tracing";
    char id[16];
    if (mount("tracefs", folder, "tracefs", 0, NULL) != 0)
        return 0;
    init_proc_read(id, sizeof id, "%s/events/signal/signal_deliver/id", folder);
    umount(folder);
    return strtoul(id, NULL, 10);
}

/* A sample shows which thread a signal killed. The others then get SIGKILL. */
static void watch_fatal_signals(int ring_fd)
{
    static const char is_fatal[] =
        "sa_handler == 0 && sig != 9 && (sig < 17 || sig > 23) && sig != 28";
    struct perf_event_attr event = { .size = sizeof event,
                                     .type = PERF_TYPE_TRACEPOINT,
                                     .config = signal_tracepoint(),
                                     .sample_period = 1,
                                     .sample_type = PERF_SAMPLE_TID };
    if (!event.config)
        return;
    int fd = init_must(open_event(&event), "watch signals");
    init_must(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, is_fatal), "filter signals");
    init_must(ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd), "share the perf ring");
}

void init_watch_open(void)
{
    struct perf_event_attr event = { .size = sizeof event,
                                     .type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_DUMMY,
                                     .sample_type = PERF_SAMPLE_TID,
                                     .sample_id_all = 1,
                                     .mmap = 1,
                                     .mmap_data = 1,
                                     .mmap2 = 1,
                                     .comm = 1,
                                     .comm_exec = 1,
                                     .task = 1,
                                     .context_switch = 1 };
    int fd = init_must(open_event(&event), "open a perf event");
    /* The kernel overwrites a read-only ring, so nobody has to tell it what was read. */
    ring = mmap(NULL, RING_NBYTES, PROT_READ, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED || madvise(ring, RING_NBYTES, MADV_DONTFORK))
        init_abort("map the perf ring");
    for (size_t offset = 0; offset < RING_NBYTES; offset += PAGE_NBYTES)
        (void)((volatile char *)ring)[offset];
    watch_fatal_signals(fd);
}

void init_watch_announce(void)
{
    init_hypercall(TR_OP_WATCH, 0, ring, RING_NBYTES);
}
