/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "terminal.h"

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "hypercall.h"
#include "procfs.h"

static const struct winsize size = { .ws_row = TR_TTY_ROWS, .ws_col = TR_TTY_COLUMNS };

void init_terminal_open(int fds[2])
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    fds[0] = init_must(open("/dev/ptmx", flags), "open a terminal");
    init_must(ioctl(fds[0], TIOCSPTLCK, &(int){ 0 }), "unlock a terminal");
    fds[1] = init_must(ioctl(fds[0], TIOCGPTPEER, flags), "open a terminal");
    init_must(ioctl(fds[1], TIOCSWINSZ, &size), "size a terminal");
    /* The host's terminal adds carriage returns, and a file should get none. */
    struct termios modes;
    init_must(tcgetattr(fds[1], &modes), "examine a terminal");
    modes.c_oflag &= ~OPOST;
    init_must(tcsetattr(fds[1], TCSANOW, &modes), "set up a terminal");
}

static bool promote_worker(int pid, const void *priority)
{
    static const char prefix[] = "kworker/u";
    char name[sizeof prefix];
    if (strcmp(init_proc_read(name, sizeof name, "/proc/%d/comm", pid), prefix) == 0)
        sched_setscheduler(pid, SCHED_FIFO, priority);
    return false;
}

/* The kernel's unbound workers carry the bytes to the master, so they must outrank the program. */
void init_terminal_hurry(void)
{
    init_proc_any(promote_worker, &(struct sched_param){ 97 }, "/proc");
}
