/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dies in the way that its argument names. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *volatile nowhere;

static void *strike(void *how)
{
    if (strcmp(how, "store") == 0)
        __asm__ volatile("at_store: movl $0, 0");
    if (strcmp(how, "illegal") == 0)
        __asm__ volatile("at_illegal: ud2");
    if (strcmp(how, "divide") == 0)
        __asm__ volatile("at_divide: div %%ecx" : : "c"(0));
    if (strcmp(how, "library") == 0)
        pthread_mutex_lock((pthread_mutex_t *)nowhere);
    if (strcmp(how, "term") == 0)
        raise(SIGTERM);
    abort();
}

/* The victim never enters the kernel by itself, and is not the last thread to do so. */
static void *victim(void *unused)
{
    __asm__ volatile("at_victim: jmp at_victim");
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    puts("step one");
    if (strcmp(argv[1], "victim") == 0) {
        pthread_create(&thread, NULL, victim, NULL);
        usleep(1000);
        pthread_kill(thread, SIGQUIT);
    } else if (argc > 2) {
        pthread_create(&thread, NULL, strike, argv[1]);
    } else {
        strike(argv[1]);
    }
    pause();
}
