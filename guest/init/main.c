/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The guest's process 1. It readies the machine, is saved, and in each run serves one program. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "events.h"
#include "files.h"
#include "heartbeat.h"
#include "hypercall.h"
#include "input_wait.h"
#include "job.h"
#include "launch.h"
#include "streams.h"
#include "system.h"
#include "watch.h"

/* The kernel finishes booting in the background, which no run should have to repeat. */
#define SETTLING_SECONDS 3
/* Likewise after making the program's process, which comes last so that its age is near zero. */
#define LAST_SETTLING_MICROSECONDS 50000

static bool target_ended, children_remain = true;
static int target_status;

static void reap_children(void)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
        if (pid == TR_GUEST_PID && !target_ended) {
            target_ended = true;
            target_status = status;
        }
    }
    children_remain = pid == 0;
}

static void take_signal(struct init_pollable *signals)
{
    struct signalfd_siginfo info;
    init_must(read(signals->fd, &info, sizeof info), "read a signal");
    if (info.ssi_signo == SIGIO)
        init_streams_start_input();
    else
        reap_children();
}

static int open_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGIO);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return init_must(signalfd(-1, &set, SFD_CLOEXEC), "receive signals");
}

/* Reading these takes the guest's time, which a run that wants them must not. */
static void send_kallsyms(void)
{
    int fd = open("/proc/kallsyms", O_RDONLY);
    for (ssize_t nbytes; (nbytes = read(fd, init_request, INIT_BUFFER_NBYTES)) > 0;)
        init_hypercall(TR_OP_KALLSYMS, 0, init_request, nbytes);
    close(fd);
}

static void prepare(void)
{
    static struct init_pollable signals = { .handle = take_signal };
    init_hypercall_open();
    int fuse_fd = init_system_prepare();
    send_kallsyms();
    signals.fd = open_signals();
    init_events_open();
    init_files_open(fuse_fd);
    init_events_add(&signals, EPOLLIN);
    init_streams_open();
    init_input_wait_prepare();
    init_job_prepare();
    init_watch_open();
    init_heartbeat_start();
    init_must(sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){ 99 }),
              "raise init's priority");
    sleep(SETTLING_SECONDS);
    init_launch_prepare();
    init_input_wait_start();
    usleep(LAST_SETTLING_MICROSECONDS);
}

/* A dying process queues the writes of its shared mappings, so an empty queue means all is out. */
static void wind_down(void)
{
    if (children_remain)
        kill(-1, SIGKILL);
    while (init_events_handle(children_remain))
        continue;
    init_streams_drain();
}

static void finish(void)
{
    struct tr_guest_report *report = (struct tr_guest_report *)init_request;
    bool left_processes = children_remain;
    wind_down();
    *report = (struct tr_guest_report){ .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR),
                                        .exec_errno = init_launch_error(),
                                        .oom_kills = init_system_oom_kills(),
                                        .left_processes = left_processes };
    init_hypercall(TR_OP_REPORT, 0, report, sizeof *report);
    init_hypercall(TR_OP_EXIT, target_status, init_request, 0);
}

int main(void)
{
    prepare();
    init_hypercall(TR_OP_SNAPSHOT, 0, init_request, 0);

    init_watch_announce();
    init_files_resume();
    const struct init_guest_job *job = init_job_fetch();
    init_system_start(job->header.seed);
    if (job->header.input_offset != TR_INPUT_IS_PIPE)
        init_streams_drop_input();
    if (job->flags & TR_JOB_TTY)
        init_streams_use_terminals();
    init_launch(job);
    while (!target_ended && !init_is_cancelled())
        init_events_handle(true);
    finish();
    return 0;
}
