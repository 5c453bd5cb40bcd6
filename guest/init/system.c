/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "system.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/ipv6.h>
#include <linux/random.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/io.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "hypercall.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const struct {
    const char *type, *path, *options;
} mounts[] = {
    { "proc", "/proc", "" },
    { "sysfs", "/sys", "" },
    { "devtmpfs", "/dev", "" },
    { "tmpfs", "/dev/shm", "mode=1777" },
    { "devpts", "/dev/pts", "ptmxmode=666" },
};

static const struct {
    const char *path, *target;
} links[] = {
    { "/dev/fd", "/proc/self/fd" },
    { "/dev/stdin", "/proc/self/fd/0" },
    { "/dev/stdout", "/proc/self/fd/1" },
    { "/dev/stderr", "/proc/self/fd/2" },
};

static const struct {
    const char *path, *value;
} tunables[] = {
    { "/proc/sys/kernel/hostname", TR_GUEST_HOST_NAME },
    { "/proc/sys/kernel/sched_rt_runtime_us", "-1" },
    /* The hypercalls' buffers stay where they are. */
    { "/proc/sys/vm/compact_unevictable_allowed", "0" },
    /* A program that wants too much is killed and reported, not quietly handed NULL. */
    { "/proc/sys/vm/overcommit_memory", "1" },
    { "/proc/sys/vm/oom_dump_tasks", "0" },
    { "/proc/sys/debug/exception-trace", "0" },
    /* Periodic work would make a long sleep slow. */
    { "/proc/sys/kernel/hung_task_timeout_secs", "0" },
    { "/proc/sys/vm/compaction_proactiveness", "0" },
    { "/proc/sys/vm/dirty_writeback_centisecs", "0" },
    { "/proc/sys/vm/stat_interval", "86400" },
    { "/sys/kernel/mm/transparent_hugepage/khugepaged/scan_sleep_millisecs", "86400000" },
};

static void make_file_systems(void)
{
    for (size_t i = 0; i < COUNT(mounts); i++) {
        mkdir(mounts[i].path, 0755);
        init_must(mount(mounts[i].type, mounts[i].path, mounts[i].type, 0, mounts[i].options),
                  "mount the kernel's file systems");
    }
    for (size_t i = 0; i < COUNT(links); i++)
        init_must(symlink(links[i].target, links[i].path), "make the links in /dev");
    init_must(mkdir(TR_GUEST_HOME, 0700), "make the home directory");
}

/* A kernel built without a feature lacks its tunable, and needs none. */
static void tune_kernel(void)
{
    for (size_t i = 0; i < COUNT(tunables); i++) {
        int fd = open(tunables[i].path, O_WRONLY);
        if (fd < 0)
            continue;
        init_must(write(fd, tunables[i].value, strlen(tunables[i].value)), "tune the kernel");
        close(fd);
    }
}

/* Linux keeps time without the PIT, whose counters would go on waking the emulator. */
static void stop_interval_timer(void)
{
    enum { CONTROL_PORT = 0x43, AWAIT_COUNT = 0x30, COUNTER_SHIFT = 6 };
    init_must(ioperm(CONTROL_PORT, 1, 1), "reach the interval timer");
    for (int counter = 0; counter < 3; counter++)
        outb(counter << COUNTER_SHIFT | AWAIT_COUNT, CONTROL_PORT);
    ioperm(CONTROL_PORT, 1, 0);
}

/* With only 127.0.0.1 and ::1, glibc takes a family for absent, and AI_ADDRCONFIG finds no name. */
static void add_addresses(int ipv4_socket)
{
    struct sockaddr_in ipv4 = { .sin_family = AF_INET };
    struct ifreq alias = { .ifr_name = "lo:own" };
    inet_pton(AF_INET, TR_GUEST_ADDRESS, &ipv4.sin_addr);
    memcpy(&alias.ifr_addr, &ipv4, sizeof ipv4);
    init_must(ioctl(ipv4_socket, SIOCSIFADDR, &alias), "give the machine its address");

    int ipv6_socket = socket(AF_INET6, SOCK_DGRAM, 0);
    if (ipv6_socket < 0)
        return;
    struct in6_ifreq ipv6 = { .ifr6_prefixlen = 128, .ifr6_ifindex = if_nametoindex("lo") };
    inet_pton(AF_INET6, "fd00::1", &ipv6.ifr6_addr);
    ioctl(ipv6_socket, SIOCSIFADDR, &ipv6); /* the kernel's options may have turned IPv6 off */
    close(ipv6_socket);
}

static void start_loopback(void)
{
    struct ifreq interface = { .ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING };
    int fd = init_must(socket(AF_INET, SOCK_DGRAM, 0), "make a socket");
    init_must(ioctl(fd, SIOCSIFFLAGS, &interface), "start the loopback interface");
    add_addresses(fd);
    close(fd);
}

/* The module is empty when FUSE is built in. */
static void load_fuse(void)
{
    int fd = init_must(open("/fuse.ko", O_RDONLY), "open fuse.ko");
    if (lseek(fd, 0, SEEK_END) > 0)
        init_must(syscall(SYS_finit_module, fd, "", 0), "load fuse.ko");
    close(fd);
}

/* Mounting only queues the first request, so it can be done before there is a server. */
static int mount_host_files(void)
{
    int fd = init_must(open("/dev/fuse", O_RDWR | O_NONBLOCK | O_CLOEXEC), "open /dev/fuse");
    char options[128];
    snprintf(options, sizeof options,
             "fd=%d,rootmode=40000,user_id=0,group_id=0,allow_other,default_permissions,"
             "max_read=%d",
             fd, TR_FS_MAX_DATA_NBYTES);
    mkdir(INIT_HOST_MOUNT, 0755);
    init_must(mount("host", INIT_HOST_MOUNT, "fuse", MS_NODEV | MS_NOSUID | MS_NOATIME, options),
              "mount the host's files");
    return fd;
}

/* The program's streams will take these numbers. */
static void reserve_standard_descriptors(void)
{
    int null = init_must(open("/dev/null", O_RDWR), "open /dev/null");
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(null, fd);
    if (null > STDERR_FILENO)
        close(null);
}

/* The credit is enough to start the generator, which a CPU without RDRAND has not yet done. */
static void reseed(uint64_t seed)
{
    struct {
        int nbits, nbytes;
        uint64_t seed;
    } entropy = { 256, sizeof seed, seed };
    int fd = init_must(open("/dev/urandom", O_WRONLY), "open /dev/urandom");
    init_must(ioctl(fd, RNDADDENTROPY, &entropy), "seed the random generator");
    init_must(ioctl(fd, RNDRESEEDCRNG), "restart the random generator");
    close(fd);
}

int init_system_prepare(void)
{
    umask(022);
    make_file_systems();
    reserve_standard_descriptors();
    tune_kernel();
    stop_interval_timer();
    start_loopback();
    reseed(0);
    load_fuse();
    return mount_host_files();
}

void init_system_start(uint64_t seed)
{
    reseed(seed);
    init_must(clock_settime(CLOCK_REALTIME, &(struct timespec){ .tv_sec = TR_GUEST_START_TIME }),
              "set the clock");
}

unsigned init_system_oom_kills(void)
{
    static const char key[] = "\noom_kill ";
    static char text[16384];
    int fd = init_must(open("/proc/vmstat", O_RDONLY), "open /proc/vmstat");
    size_t length = 0;
    for (ssize_t got; (got = read(fd, text + length, sizeof text - 1 - length)) > 0;)
        length += got;
    close(fd);
    text[length] = '\0';
    const char *line = strstr(text, key);
    return line ? strtoul(line + strlen(key), NULL, 10) : 0;
}

void *init_shared_memory(size_t nbytes)
{
    void *memory = mmap(NULL, nbytes, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        init_abort("share memory");
    return memory;
}
