/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "heartbeat.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "deadlock.h"
#include "events.h"
#include "hypercall.h"
#include "streams.h"

/* Timeouts that /proc does not list, such as TCP's, run out within the hour. */
#define PATIENT_BEATS (3600 / TR_HEARTBEAT_SECONDS)

/*
 * A timer that is due before the next beat may be the kernel's own or the program's, so the
 * decision waits for that beat.
 */
static void look_for_deadlock(uint64_t quiet_beats)
{
    static bool may_wake_later;
    if (quiet_beats % PATIENT_BEATS == PATIENT_BEATS - 1)
        may_wake_later = init_deadlock_has_timer_beyond(TR_HEARTBEAT_SECONDS / 2);
    if (quiet_beats % PATIENT_BEATS || may_wake_later)
        return;
    if (init_streams_input_is_held_back() && init_deadlock_may_need_input())
        init_streams_start_input();
    else
        init_deadlock_report();
}

/* The timer is set again only by the read, so that it is not among those that are looked at. */
static void beat(struct init_pollable *timer)
{
    static uint64_t quiet_beats;
    bool is_quiet = init_hypercall(TR_OP_HEARTBEAT, 0, init_request, 0).arg == 0;
    quiet_beats = is_quiet ? quiet_beats + 1 : 0;
    if (is_quiet)
        look_for_deadlock(quiet_beats);
    uint64_t nexpiries;
    init_must(read(timer->fd, &nexpiries, sizeof nexpiries), "read a timer");
}

void init_heartbeat_start(void)
{
    static struct init_pollable timer = { .handle = beat };
    struct timespec period = { .tv_sec = TR_HEARTBEAT_SECONDS };
    timer.fd = init_must(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), "make a timer");
    init_must(timerfd_settime(timer.fd, 0, &(struct itimerspec){ period, period }, NULL),
              "set a timer");
    init_events_add(&timer, EPOLLIN);
}
