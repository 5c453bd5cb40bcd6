/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starts a thread that names itself, one that does not, and a child that does not call execve. */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work(void *name)
{
    if (name)
        prctl(PR_SET_NAME, name);
    return NULL;
}

static void run_thread(char *name)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, name);
    pthread_join(thread, NULL);
}

int main(void)
{
    run_thread("io, \"fast\"");
    run_thread(NULL);
    if (fork())
        wait(NULL);
}
