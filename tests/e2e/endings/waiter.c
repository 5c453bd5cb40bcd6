/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waits in the way that its argument names: for two hours, or for ever. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define SECONDS 7300

static int ends[2];

static void *read_socket(void *unused)
{
    char byte;
    return read(ends[0], &byte, 1) < 0 ? unused : NULL;
}

static void deadlock(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        pthread_create(&thread, NULL, read_socket, NULL);
    pthread_mutex_lock(&mutex);
    pthread_mutex_lock(&mutex);
}

int main(int argc, char **argv)
{
    if (argc != 2 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return 2;
    if (strcmp(argv[1], "alarm") == 0) {
        signal(SIGALRM, _exit);
        alarm(SECONDS);
        pause();
    } else if (strcmp(argv[1], "timerfd") == 0) {
        uint64_t count;
        int fd = timerfd_create(CLOCK_REALTIME, 0);
        timerfd_settime(fd, 0, &(struct itimerspec){ .it_value.tv_sec = SECONDS }, NULL);
        return read(fd, &count, sizeof count) < 0;
    } else if (strcmp(argv[1], "socket") == 0) {
        struct timeval timeout = { .tv_sec = SECONDS };
        setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
        read_socket(NULL);
    } else {
        deadlock();
    }
    return 0;
}
