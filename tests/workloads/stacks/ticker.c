/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linked into a program, it interrupts that every few thousand instructions, and so in mid-switch.
 */
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

static void tick(int number)
{
    (void)number;
}

__attribute__((constructor)) static void start_ticking(void)
{
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 7 }, { 0, 7 } }, NULL);
}
