/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a byte so many times, in a function and a region of its own, and touches 50 new pages. */
#include <fcntl.h>
#include <stdlib.h>
#include <trmark.h>
#include <unistd.h>

static volatile char pages[50][4096] __attribute__((aligned(4096)));

static __attribute__((noinline)) void write_bytes(int fd, long count)
{
    while (count--)
        if (write(fd, "x", 1) != 1)
            abort();
}

int main(int argc, char **argv)
{
    int fd = open("/dev/null", O_WRONLY);
    long count = atol(argv[argc - 1]);
    write_bytes(fd, 1);
    TR_BEGIN("writes");
    write_bytes(fd, count);
    TR_END("writes");
    TR_BEGIN("pages");
    for (int i = 0; i < 50; i++)
        pages[i][0] = 1;
    TR_END("pages");
    return 0;
}
