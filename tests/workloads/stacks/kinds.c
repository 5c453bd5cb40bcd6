/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each way to bend a call stack, followed by a call that must land on the right one. Build at -O0.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static jmp_buf landing;
static sigjmp_buf signal_landing;
static int ncomparisons;

KEEP static void after(void)
{
    burn();
}

KEEP static void recurse(int depth)
{
    burn();
    if (depth > 1)
        recurse(depth - 1);
}

KEEP static void leap(void)
{
    burn();
    longjmp(landing, 1);
}

KEEP static void dive(void)
{
    leap();
}

KEEP static void jumps(void)
{
    for (volatile int i = 0; i < 3; i++)
        if (!setjmp(landing))
            dive();
    after();
}

KEEP static void handler(int number)
{
    burn();
    if (number == SIGUSR2)
        siglongjmp(signal_landing, 1);
}

KEEP static void signals(void)
{
    signal(SIGUSR1, handler);
    signal(SIGUSR2, handler);
    raise(SIGUSR1);
    raise(SIGUSR1);
    if (!sigsetjmp(signal_landing, 1))
        raise(SIGUSR2);
    after();
}

KEEP static void *worker(void *unused)
{
    for (int i = 0; i < 5; i++) {
        burn();
        sched_yield();
    }
    return unused;
}

KEEP static void threads(void)
{
    pthread_t all[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, worker, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
    after();
}

KEEP static int compare(const void *a, const void *b)
{
    ncomparisons++;
    burn();
    return *(const int *)a - *(const int *)b;
}

KEEP static void callbacks(void)
{
    int values[] = { 5, 2, 8, 1, 9, 3, 7, 4 };
    qsort(values, sizeof values / sizeof *values, sizeof *values, compare);
    printf("%d\n", ncomparisons);
    fflush(stdout);
    after();
}

KEEP static pid_t spawn(void)
{
    return fork();
}

KEEP static void in_child(void)
{
    burn();
    burn();
}

KEEP static void forks(void)
{
    if (spawn() == 0) {
        in_child();
        _exit(0);
    }
    wait(NULL);
    after();
}

KEEP static void replace(char *program)
{
    execl(program, program, "again", NULL);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        after();
        return 0;
    }
    recurse(10);
    jumps();
    signals();
    threads();
    callbacks();
    forks();
    replace(argv[0]);
    return 1;
}
