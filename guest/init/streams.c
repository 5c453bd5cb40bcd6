/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "streams.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "channel.h"
#include "demand.h"
#include "events.h"
#include "terminal.h"

/* Init's ends, by the number of the program's. */
static struct tr_source ends[3];
static bool input_is_settled, has_terminals;

/* A terminal that closes only fails writes, which many programs would never notice. */
static void break_output(struct tr_source *end)
{
    if (has_terminals)
        kill(-TR_GUEST_PID, SIGPIPE);
    close(end->fd);
    end->fd = -1;
}

static bool pass_some_output(struct tr_source *end)
{
    ssize_t nbytes = read(end->fd, tr_request, TR_BUFFER_NBYTES);
    if (nbytes > 0 && tr_channel_call(TR_OP_OUTPUT, end - ends, tr_request, nbytes).arg == -EPIPE)
        break_output(end);
    return nbytes > 0;
}

/* Init outranks the program, so it takes each write before the next: the two keep their order. */
static void pass_output(struct tr_source *end)
{
    pass_some_output(end);
}

static void pass_input(struct tr_source *end)
{
    size_t nbytes = tr_channel_call(TR_OP_INPUT, 0, tr_request, 0).nbytes;
    tr_must(write(end->fd, tr_reply, nbytes), "pass on standard input");
    if (nbytes < TR_INPUT_BLOCK_NBYTES)
        close(end->fd);
}

/* `fds` are the reading end and the writing end. */
static void connect_ends(int number, const int fds[2])
{
    bool is_input = number == STDIN_FILENO;
    dup2(fds[!is_input], number);
    close(fds[!is_input]);
    ends[number] = (struct tr_source){ fds[is_input], is_input ? pass_input : pass_output };
    fcntl(ends[number].fd, F_SETFL, O_NONBLOCK);
    if (!is_input)
        tr_events_add(&ends[number], EPOLLIN);
}

void tr_streams_open(void)
{
    for (int number = STDIN_FILENO, fds[2]; number <= STDERR_FILENO; number++) {
        tr_must(pipe2(fds, O_CLOEXEC), "make a pipe");
        connect_ends(number, fds);
    }
    int fd = ends[STDIN_FILENO].fd;
    /* A pipe of one block is writable just when it is empty. */
    tr_must(fcntl(fd, F_SETPIPE_SZ, TR_INPUT_BLOCK_NBYTES), "size a pipe");
    /* The kernel signals the writer at each attempt to read, even from an empty pipe. */
    tr_must(fcntl(fd, F_SETOWN, getpid()), "own a pipe");
    tr_must(fcntl(fd, F_SETFL, O_NONBLOCK | O_ASYNC), "watch a pipe");
}

void tr_streams_use_terminals(void)
{
    has_terminals = true;
    for (int number = STDOUT_FILENO, fds[2]; number <= STDERR_FILENO; number++) {
        close(ends[number].fd);
        tr_terminal_open(fds);
        connect_ends(number, fds);
    }
    tr_terminal_hurry();
}

/* Unlike epoll, a read waits for the bytes that are on their way through a terminal. */
void tr_streams_drain(void)
{
    for (int number = STDOUT_FILENO; has_terminals && number <= STDERR_FILENO; number++)
        while (pass_some_output(&ends[number]))
            continue;
}

bool tr_streams_input_is_held_back(void)
{
    return !input_is_settled;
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
