/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "call_names.h"

#include <stddef.h>

#define NONE (-1)

static const struct {
    const char *name;
    short x64, x86[2]; /* i386 has a later form of some, with wider arguments */
} calls[] = {
    { "accept", 43, { NONE, NONE } },
    { "accept4", 288, { 364, NONE } },
    { "clock_nanosleep", 230, { 267, 407 } },
    { "clone", 56, { 120, NONE } },
    { "clone3", 435, { 435, NONE } },
    { "connect", 42, { 362, NONE } },
    { "epoll_pwait", 281, { 319, NONE } },
    { "epoll_pwait2", 441, { 441, NONE } },
    { "epoll_wait", 232, { 256, NONE } },
    { "fcntl", 72, { 55, 221 } },
    { "flock", 73, { 143, NONE } },
    { "futex", 202, { 240, 422 } },
    { "futex_waitv", 449, { 449, NONE } },
    { "io_getevents", 208, { 247, NONE } },
    { "io_uring_enter", 426, { 426, NONE } },
    { "ioctl", 16, { 54, NONE } },
    { "ipc", NONE, { 117, NONE } },
    { "mq_timedreceive", 243, { 280, 419 } },
    { "mq_timedsend", 242, { 279, 418 } },
    { "msgrcv", 70, { 401, NONE } },
    { "msgsnd", 69, { 400, NONE } },
    { "nanosleep", 35, { 162, NONE } },
    { "open", 2, { 5, NONE } },
    { "openat", 257, { 295, NONE } },
    { "pause", 34, { 29, NONE } },
    { "poll", 7, { 168, NONE } },
    { "ppoll", 271, { 309, 414 } },
    { "pselect6", 270, { 308, 413 } },
    { "read", 0, { 3, NONE } },
    { "readv", 19, { 145, NONE } },
    { "recvfrom", 45, { 371, NONE } },
    { "recvmmsg", 299, { 337, 417 } },
    { "recvmsg", 47, { 372, NONE } },
    { "rt_sigsuspend", 130, { 179, NONE } },
    { "rt_sigtimedwait", 128, { 177, 421 } },
    { "select", 23, { 82, 142 } },
    { "semop", 65, { NONE, NONE } },
    { "semtimedop", 220, { 420, NONE } },
    { "sendfile", 40, { 187, 239 } },
    { "sendmsg", 46, { 370, NONE } },
    { "sendto", 44, { 369, NONE } },
    { "socketcall", NONE, { 102, NONE } },
    { "splice", 275, { 313, NONE } },
    { "vfork", 58, { 190, NONE } },
    { "wait4", 61, { 114, NONE } },
    { "waitid", 247, { 284, NONE } },
    { "waitpid", NONE, { 7, NONE } },
    { "write", 1, { 4, NONE } },
    { "writev", 20, { 146, NONE } },
};

const char *init_call_name(bool is_32_bit, long number)
{
    for (size_t i = 0; number != NONE && i < sizeof calls / sizeof *calls; i++)
        if (is_32_bit ? calls[i].x86[0] == number || calls[i].x86[1] == number
                      : calls[i].x64 == number)
            return calls[i].name;
    return NULL;
}
