/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "input_wait.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hypercall.h"
#include "system.h"
#include "waits.h"

#define X64 AUDIT_ARCH_X86_64
#define X86 AUDIT_ARCH_I386

static const struct {
    uint32_t arch;
    int number;
    init_wait_test *waits_for_input;
} calls[] = {
    { X64, SYS_poll, init_waits_in_poll },
    { X64, SYS_ppoll, init_waits_in_poll },
    { X64, SYS_select, init_waits_in_select },
    { X64, SYS_pselect6, init_waits_in_select },
    { X64, SYS_epoll_wait, init_waits_on_descriptor },
    { X64, SYS_epoll_pwait, init_waits_on_descriptor },
    { X64, SYS_epoll_pwait2, init_waits_on_descriptor },
    { X64, SYS_splice, init_waits_on_descriptor },
    { X64, SYS_tee, init_waits_on_descriptor },
    { X64, SYS_vmsplice, init_waits_on_descriptor },
    { X64, SYS_io_uring_enter, init_waits_in_ring },
    { X64, SYS_io_uring_register, init_waits_by_registering },
    { X86, 168, init_waits_in_poll },        /* poll */
    { X86, 309, init_waits_in_poll },        /* ppoll */
    { X86, 414, init_waits_in_poll },        /* ppoll_time64 */
    { X86, 82, init_waits_in_old_select },   /* select */
    { X86, 142, init_waits_in_select },      /* _newselect */
    { X86, 308, init_waits_in_select },      /* pselect6 */
    { X86, 413, init_waits_in_select },      /* pselect6_time64 */
    { X86, 256, init_waits_on_descriptor },  /* epoll_wait */
    { X86, 319, init_waits_on_descriptor },  /* epoll_pwait */
    { X86, 441, init_waits_on_descriptor },  /* epoll_pwait2 */
    { X86, 313, init_waits_on_descriptor },  /* splice */
    { X86, 315, init_waits_on_descriptor },  /* tee */
    { X86, 316, init_waits_on_descriptor },  /* vmsplice */
    { X86, 426, init_waits_in_ring },        /* io_uring_enter */
    { X86, 427, init_waits_by_registering }, /* io_uring_register */
};
#define NCALLS (sizeof calls / sizeof *calls)

static int *listener_fd; /* shared with the program's process */
static atomic_bool met, is_dropped;

static bool waits_for_input(const struct seccomp_notif *notice)
{
    for (size_t i = 0; i < NCALLS; i++)
        if (calls[i].arch == notice->data.arch && calls[i].number == notice->data.nr)
            return calls[i].waits_for_input(notice->pid, notice->data.args);
    return false;
}

/* A thread of its own, because reading the program's memory may need the file server. */
static void *watch(void *unused)
{
    while (!is_dropped) {
        struct seccomp_notif notice = { 0 };
        if (ioctl(*listener_fd, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
            /* The caller was interrupted, or every process is gone. Either way, do not spin. */
            usleep(100);
            continue;
        }
        if (!met && waits_for_input(&notice))
            kill(getpid(), SIGIO);
        struct seccomp_notif_resp go_on = { notice.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
        ioctl(*listener_fd, SECCOMP_IOCTL_NOTIF_SEND, &go_on);
    }
    return unused;
}

void init_input_wait_prepare(void)
{
    init_waits_prepare();
    listener_fd = init_shared_memory(sizeof *listener_fd);
}

void init_input_wait_start(void)
{
    pthread_t thread;
    errno = pthread_create(&thread, NULL, watch, NULL);
    if (!errno)
        errno = pthread_setschedparam(thread, SCHED_FIFO, &(struct sched_param){ 98 });
    if (errno)
        init_abort("start a thread");
}

static struct sock_filter *match(struct sock_filter *next, size_t field, uint32_t value, int skip)
{
    *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, field);
    *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, skip);
    return next;
}

int init_input_wait_watch_self(void)
{
    struct sock_filter code[5 * NCALLS + 1], *next = code;
    for (size_t i = 0; i < NCALLS; i++) {
        next = match(next, offsetof(struct seccomp_data, nr), calls[i].number, 3);
        next = match(next, offsetof(struct seccomp_data, arch), calls[i].arch, 1);
        *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    }
    *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

    struct sock_fprog filter = { next - code, code };
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    *listener_fd = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                           flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, &filter);
    if (*listener_fd < 0 && errno == EINVAL) /* before Linux 5.19 */
        *listener_fd = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
    return *listener_fd;
}

void init_input_wait_drop(void)
{
    is_dropped = true;
}

void init_input_wait_over(void)
{
    met = true;
}
