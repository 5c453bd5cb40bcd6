/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Usage: measure FILE COMMAND...
 * Runs the command, and if it succeeds appends a line to FILE: seconds by the wall clock, seconds
 * of CPU time, the largest process's peak resident MiB, and the CPU seconds of all threads but each
 * process's first. A thread's time goes with it, so ptrace stops each as it ends. Nothing is
 * polled.
 */
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OPTIONS                                                                                    \
    (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |         \
     PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL)

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static double seconds_if_later_thread(pid_t tid)
{
    bool is_first = tgkill(tid, tid, 0) == 0;
    if (is_first)
        return 0;
    char path[64], text[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/schedstat", tid, tid);
    FILE *file = fopen(path, "r");
    if (!file || !fgets(text, sizeof text, file))
        err(EXIT_FAILURE, "%s", path);
    fclose(file);
    return strtod(text, NULL) / 1e9;
}

static pid_t start(char **command)
{
    pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            err(EXIT_FAILURE, "ptrace");
        execvp(*command, command);
        err(EXIT_FAILURE, "%s", *command);
    }
    if (child < 0 || waitpid(child, NULL, 0) < 0 ||
        ptrace(PTRACE_SETOPTIONS, child, NULL, (long)OPTIONS) != 0 ||
        ptrace(PTRACE_CONT, child, NULL, NULL) != 0)
        errx(EXIT_FAILURE, "cannot start %s", *command);
    return child;
}

/* Returns the child's wait status. */
static int follow(pid_t child, struct rusage *usage, double *thread_seconds)
{
    for (;;) {
        int status;
        pid_t tid = wait4(-1, &status, __WALL, usage);
        if (tid < 0)
            err(EXIT_FAILURE, "wait");
        if (tid == child && !WIFSTOPPED(status))
            return status;
        if (!WIFSTOPPED(status))
            continue;
        int event = status >> 16;
        if (event == PTRACE_EVENT_EXIT)
            *thread_seconds += seconds_if_later_thread(tid);
        /* Each new thread starts with a SIGSTOP. */
        long passed_on = event || WSTOPSIG(status) == SIGSTOP ? 0 : WSTOPSIG(status);
        ptrace(PTRACE_CONT, tid, NULL, passed_on);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: measure FILE COMMAND...");
    struct rusage usage;
    double began = now(), thread_seconds = 0;
    int status = follow(start(argv + 2), &usage, &thread_seconds);
    double wall_seconds = now() - began;
    if (status != 0)
        return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);

    FILE *figures = fopen(argv[1], "a");
    if (!figures)
        err(EXIT_FAILURE, "%s", argv[1]);
    fprintf(figures, "%f %f %f %f\n", wall_seconds,
            seconds(usage.ru_utime) + seconds(usage.ru_stime), (double)usage.ru_maxrss / 1024,
            thread_seconds);
    if (fclose(figures) != 0)
        err(EXIT_FAILURE, "%s", argv[1]);
    return 0;
}
