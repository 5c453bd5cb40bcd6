/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "deadlock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "call_names.h"
#include "hypercall.h"
#include "procfs.h"
#include "waits.h"

#define KERNEL_THREAD_FLAG 0x00200000
#define NEVER_NANOSECONDS 9e18 /* "sleep infinity" sets a timer for the end of a 64-bit clock */

struct blocked_task {
    pid_t tid;
    char name[16], state;
    bool is_32_bit;
    long call; /* negative when it is in none */
    int first_arg;
};

/* Fields are numbered as in proc(5). Returns the space before it. */
static const char *stat_field(const char *after_name, int number)
{
    for (int field = 3; field < number && *after_name; field++)
        after_name = strchrnul(after_name + 1, ' ');
    return after_name;
}

/* False for a thread of the kernel's, and for one that has ended. */
static bool read_thread(pid_t tid, struct blocked_task *thread)
{
    enum { STATE = 3, FLAGS = 9, STACK_START = 28 };
    char text[1024];
    init_proc_read(text, sizeof text, "/proc/%d/task/%d/stat", tid, tid);
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    if (!open || !close || strtoul(stat_field(close + 1, FLAGS), NULL, 10) & KERNEL_THREAD_FLAG)
        return false;
    *thread = (struct blocked_task){
        .tid = tid,
        .state = stat_field(close + 1, STATE)[1],
        .is_32_bit = strtoul(stat_field(close + 1, STACK_START), NULL, 10) <= UINT32_MAX,
    };
    snprintf(thread->name, sizeof thread->name, "%.*s", (int)(close - open - 1), open + 1);
    char *rest;
    thread->call = strtol(init_proc_read(text, sizeof text, "/proc/%d/syscall", tid), &rest, 10);
    if (rest == text)
        thread->call = -1;
    thread->first_arg = (int)strtoul(rest, NULL, 16);
    return thread->state != 'Z';
}

typedef bool thread_test(const struct blocked_task *thread);

static bool try_thread(int tid, const void *test)
{
    struct blocked_task thread;
    return read_thread(tid, &thread) && (*(thread_test *const *)test)(&thread);
}

static bool try_process(int pid, const void *test)
{
    return pid != getpid() && init_proc_any(try_thread, test, "/proc/%d/task", pid);
}

static bool any_thread(thread_test *test)
{
    return init_proc_any(try_process, &test, "/proc");
}

static bool has_timeout(int socket, int option)
{
    struct timeval timeout = { 0 };
    getsockopt(socket, SOL_SOCKET, option, &timeout, &(socklen_t){ sizeof timeout });
    return timeout.tv_sec || timeout.tv_usec;
}

static bool is_timed_socket(int fd, const void *tid)
{
    pid_t task = *(const pid_t *)tid;
    int socket = init_proc_fd_is(task, fd, "socket:") ? init_proc_copy_fd(task, fd) : -1;
    if (socket < 0)
        return false;
    bool is_timed = has_timeout(socket, SO_RCVTIMEO) || has_timeout(socket, SO_SNDTIMEO);
    close(socket);
    return is_timed;
}

/* socketcall has its descriptor in memory, so any of them might be the one. */
static bool waits_on_timed_socket(const struct blocked_task *thread)
{
    const char *call = init_call_name(thread->is_32_bit, thread->call);
    if (call && strcmp(call, "socketcall") == 0)
        return init_proc_any(is_timed_socket, &thread->tid, "/proc/%d/fd", thread->tid);
    return is_timed_socket(thread->first_arg, &thread->tid);
}

/* Every timed wait but a socket's is a high-resolution timer, and so is in this list. */
bool init_deadlock_has_timer_beyond(int seconds)
{
    FILE *timers = fopen("/proc/timer_list", "re");
    if (!timers)
        return true;
    bool found = false;
    double due, left;
    for (char line[256]; !found && fgets(line, sizeof line, timers);)
        found = sscanf(line, " # expires at %lf-%*f nsecs [in %lf", &due, &left) == 2 &&
                due < NEVER_NANOSECONDS && left > seconds * 1e9;
    fclose(timers);
    return found || any_thread(waits_on_timed_socket);
}

static bool may_need_input(const struct blocked_task *thread)
{
    return init_waits_maybe(thread->tid);
}

bool init_deadlock_may_need_input(void)
{
    return any_thread(may_need_input);
}

static bool report_thread(const struct blocked_task *thread)
{
    struct tr_blocked_thread *blocked = (struct tr_blocked_thread *)init_request;
    *blocked = (struct tr_blocked_thread){ .tid = thread->tid };
    memcpy(blocked->name, thread->name, sizeof blocked->name);
    const char *wait = thread->state == 'T' || thread->state == 't' ? "a stop by a signal"
                       : thread->call < 0                           ? "the kernel"
                                          : init_call_name(thread->is_32_bit, thread->call);
    if (wait)
        snprintf(blocked->wait, sizeof blocked->wait, "%s", wait);
    else
        snprintf(blocked->wait, sizeof blocked->wait, "system call %d", (int)thread->call);
    init_hypercall(TR_OP_BLOCKED, 0, blocked, sizeof *blocked);
    return false;
}

void init_deadlock_report(void)
{
    any_thread(report_thread);
    init_hypercall(TR_OP_DEADLOCK, 0, init_request, 0);
}
