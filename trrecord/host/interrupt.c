/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

/* A signal that comes just before a blocking call does not end it, so more keep coming. */
#define TICK_MICROSECONDS 50000
#define TICKS_OF_GRACE 400
/* timeout(1) and others send one signal twice, which is not a user who insists. */
#define TICKS_OF_ECHO 10

static volatile sig_atomic_t cause, follower, ticks, ticks_at_progress;

static void take_signal(int number)
{
    int saved_errno = errno;
    if (!cause) {
        cause = number;
        struct timeval tick = { .tv_usec = TICK_MICROSECONDS };
        setitimer(ITIMER_REAL, &(struct itimerval){ tick, tick }, NULL);
        if (follower)
            kill(follower, SIGTERM);
    } else if (follower && number != SIGALRM && ticks > TICKS_OF_ECHO) {
        kill(follower, SIGVTALRM); /* it gives up writing back */
    } else if (follower && ++ticks - ticks_at_progress > TICKS_OF_GRACE) {
        kill(follower, SIGKILL);
    }
    errno = saved_errno;
}

static void catch_signal(int number)
{
    struct sigaction action = { .sa_handler = take_signal }; /* without SA_RESTART */
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void rec_interrupt_catch(double timeout_seconds)
{
    /* These become errors of write(), here and in trbochs. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGALRM);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* nohup */
        catch_signal(SIGHUP);

    if (timeout_seconds > 0) {
        long microseconds = (long)(timeout_seconds * 1e6) + 1;
        struct timeval delay = { microseconds / 1000000, microseconds % 1000000 };
        setitimer(ITIMER_REAL, &(struct itimerval){ .it_value = delay }, NULL);
    }
}

int rec_interrupted(void)
{
    return cause;
}

bool rec_is_interrupted(void)
{
    return rec_interrupted() != 0;
}

void rec_interrupt_note_progress(void)
{
    ticks_at_progress = ticks;
}

void rec_interrupt_forward_to(pid_t child)
{
    follower = child;
    if (child && cause)
        kill(child, SIGTERM);
}
