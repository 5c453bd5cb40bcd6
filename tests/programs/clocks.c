/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls the vDSO 1000 times while a fast timer's signals interrupt a loop, and prints how many. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

static volatile sig_atomic_t nsignals;

static void on_alarm(int number)
{
    nsignals += number == SIGALRM;
}

int main(void)
{
    struct timespec now;
    for (int i = 0; i < 1000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);

    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
    int passes = 1000000;
    __asm__ volatile("interrupted_loop: nop; nop; nop; dec %0; jnz interrupted_loop"
                     : "+r"(passes));
    signal(SIGALRM, SIG_IGN);
    printf("%d\n", nsignals);
    return 0;
}
