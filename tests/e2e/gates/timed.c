/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* timed polls|counts|signals: works for 20 ms, or for 4,321 rounds, or until a timer of 20 ms. */
#include <signal.h>
#include <sys/time.h>
#include <time.h>

#include "tests/workloads/stacks/burn.h"

static volatile sig_atomic_t is_over;

static void end(int number)
{
    is_over = number;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    char how = *argv[argc - 1];
    signal(SIGALRM, end);
    if (how == 's')
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 20000 }, NULL);
    double start = now();
    for (int round = 1; !is_over; round++) {
        burn();
        burn();
        burn();
        double elapsed = how == 's' ? 0 : now() - start;
        if (how == 'c' ? round == 4321 : elapsed > 0.02)
            break;
    }
    return 0;
}
