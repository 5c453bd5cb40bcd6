/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "streams.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "channel.h"
#include "demand.h"
#include "events.h"

/* Init's ends, by the number of the program's. */
static struct tr_source ends[3];
static bool input_is_settled;

/* Init outranks the program, so it takes each write before the next: the two keep their order. */
static void pass_output(struct tr_source *end)
{
    ssize_t nbytes = read(end->fd, tr_request, TR_BUFFER_NBYTES);
    if (nbytes > 0 && tr_channel_call(TR_OP_OUTPUT, end - ends, tr_request, nbytes).arg == -EPIPE)
        close(end->fd);
}

static void pass_input(struct tr_source *end)
{
    size_t nbytes = tr_channel_call(TR_OP_INPUT, 0, tr_request, 0).nbytes;
    tr_must(write(end->fd, tr_reply, nbytes), "pass on standard input");
    if (nbytes < TR_INPUT_BLOCK_NBYTES)
        close(end->fd);
}

static void open_pipe(int number, void (*handle)(struct tr_source *))
{
    int fds[2], theirs = number == STDIN_FILENO ? 0 : 1;
    tr_must(pipe2(fds, O_CLOEXEC), "make a pipe");
    dup2(fds[theirs], number);
    close(fds[theirs]);
    ends[number] = (struct tr_source){ fds[!theirs], handle };
    fcntl(ends[number].fd, F_SETFL, O_NONBLOCK);
}

void tr_streams_open(void)
{
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++) {
        open_pipe(number, pass_output);
        tr_events_add(&ends[number], EPOLLIN);
    }
    open_pipe(STDIN_FILENO, pass_input);
    int fd = ends[STDIN_FILENO].fd;
    /* A pipe of one block is writable just when it is empty. */
    tr_must(fcntl(fd, F_SETPIPE_SZ, TR_INPUT_BLOCK_NBYTES), "size a pipe");
    /* The kernel signals the writer at each attempt to read, even from an empty pipe. */
    tr_must(fcntl(fd, F_SETOWN, getpid()), "own a pipe");
    tr_must(fcntl(fd, F_SETFL, O_NONBLOCK | O_ASYNC), "watch a pipe");
}

void tr_streams_drop_input(void)
{
    input_is_settled = true;
    close(ends[STDIN_FILENO].fd);
}

void tr_streams_start_input(void)
{
    if (input_is_settled)
        return;
    input_is_settled = true;
    tr_demand_met();
    fcntl(ends[STDIN_FILENO].fd, F_SETFL, O_NONBLOCK);
    tr_events_add(&ends[STDIN_FILENO], EPOLLOUT);
}
