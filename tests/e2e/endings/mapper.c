/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Fills the file "mapped" with x through a mapping, and then does as its first argument says.
 * Without a second, it first says that it has.
 */
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NBYTES 4000000

int main(int argc, char **argv)
{
    int fd = open("mapped", O_RDWR | O_CREAT, 0666);
    if (argc < 2 || ftruncate(fd, NBYTES) != 0)
        return 2;
    char *bytes = mmap(NULL, NBYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    memset(bytes, 'x', NBYTES);
    if (argc == 2 && write(STDOUT_FILENO, "filled\n", 7) < 0)
        return 3;
    if (strcmp(argv[1], "hog") == 0)
        sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 });
    while (strcmp(argv[1], "spin") == 0 || strcmp(argv[1], "hog") == 0)
        continue;
    while (strcmp(argv[1], "sleep") == 0)
        sleep(1000);
    while (strcmp(argv[1], "count") == 0)
        ++*(volatile long *)bytes;
    if (strcmp(argv[1], "read") == 0)
        return read(STDIN_FILENO, bytes, 1) < 0;
    char host[16] = "";
    gethostname(host, sizeof host - 1);
    if (strcmp(argv[1], "panic") == 0 && strcmp(host, "trfilter") == 0) /* only ever the guest */
        return write(open("/proc/sysrq-trigger", O_WRONLY), "c", 1) < 0;
    if (strcmp(argv[1], "pause") == 0)
        pause();
    if (strcmp(argv[1], "late") == 0) {
        for (volatile int i = 0; i < 10000000; i++)
            continue;
        return pwrite(fd, "late", 4, NBYTES) < 0;
    }
    return 0;
}
