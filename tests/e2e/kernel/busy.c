/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives the kernel many kinds of work, with interrupts and other tasks in the middle of it. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define AREA_NBYTES (8 << 20)

static int pipes[2][2];

static void ignore(int number)
{
    (void)number;
}

static void *echo(void *unused)
{
    for (char byte; read(pipes[0][0], &byte, 1) == 1 && write(pipes[1][1], &byte, 1) == 1;)
        continue;
    return unused;
}

static void *spin(void *unused)
{
    for (volatile int i = 0; i < 2000000; i++)
        continue;
    return unused;
}

static void check(int holds)
{
    if (!holds)
        abort();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return 0;
    signal(SIGALRM, ignore);
    signal(SIGTRAP, ignore);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 300 }, { 0, 300 } }, NULL);
    __asm__ volatile("int3");

    pthread_t echoer, spinner;
    check(pipe(pipes[0]) == 0 && pipe(pipes[1]) == 0);
    check(!pthread_create(&echoer, NULL, echo, NULL) &&
          !pthread_create(&spinner, NULL, spin, NULL));
    for (char byte = 0; byte < 100; byte++)
        check(write(pipes[0][1], &byte, 1) == 1 && read(pipes[1][0], &byte, 1) == 1);

    poll(NULL, 0, 0); /* init's seccomp filter stops this one */

    /* The kernel's own copy faults here, in the middle of a REP. */
    char *area =
        mmap(NULL, AREA_NBYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(area, AREA_NBYTES, MADV_NOHUGEPAGE);
    check(read(open(argv[0], O_RDONLY), area + 1, AREA_NBYTES - 1) > 0);
    check(read(open("/dev/zero", O_RDONLY), area, AREA_NBYTES) > 0);
    check(write(open("written", O_WRONLY | O_CREAT, 0666), area, 100000) > 0);

    if (fork() == 0)
        execl(argv[0], argv[0], "again", NULL);
    check(wait(NULL) > 0);
    return pthread_join(spinner, NULL); /* the other is still asleep */
}
