/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "streams.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "events.h"
#include "hypercall.h"
#include "input_wait.h"
#include "terminal.h"

/* Init's ends, by the number of the program's. */
static struct init_pollable ends[3];
static bool input_is_settled, has_terminals;

/* A terminal that closes only fails writes, which many programs would never notice. */
static void break_output(struct init_pollable *end)
{
    if (has_terminals)
        kill(-TR_GUEST_PID, SIGPIPE);
    close(end->fd);
    end->fd = -1;
}

static bool pass_some_output(struct init_pollable *end)
{
    ssize_t nbytes = read(end->fd, init_request, INIT_BUFFER_NBYTES);
    if (nbytes > 0 && init_hypercall(TR_OP_OUTPUT, end - ends, init_request, nbytes).arg == -EPIPE)
        break_output(end);
    return nbytes > 0;
}

/* Init outranks the program, so it takes each write before the next: the two keep their order. */
static void pass_output(struct init_pollable *end)
{
    pass_some_output(end);
}

static void pass_input(struct init_pollable *end)
{
    size_t nbytes = init_hypercall(TR_OP_INPUT, 0, init_request, 0).nbytes;
    init_must(write(end->fd, init_reply, nbytes), "pass on standard input");
    if (nbytes < TR_INPUT_BLOCK_NBYTES)
        close(end->fd);
}

/* `fds` are the reading end and the writing end. */
static void connect_ends(int number, const int fds[2])
{
    bool is_input = number == STDIN_FILENO;
    dup2(fds[!is_input], number);
    close(fds[!is_input]);
    ends[number] = (struct init_pollable){ fds[is_input], is_input ? pass_input : pass_output };
    fcntl(ends[number].fd, F_SETFL, O_NONBLOCK);
    if (!is_input)
        init_events_add(&ends[number], EPOLLIN);
}

void init_streams_open(void)
{
    for (int number = STDIN_FILENO, fds[2]; number <= STDERR_FILENO; number++) {
        init_must(pipe2(fds, O_CLOEXEC), "make a pipe");
        connect_ends(number, fds);
    }
    int fd = ends[STDIN_FILENO].fd;
    /* A pipe of one block is writable just when it is empty. */
    init_must(fcntl(fd, F_SETPIPE_SZ, TR_INPUT_BLOCK_NBYTES), "size a pipe");
    /* The kernel signals the writer at each attempt to read, even from an empty pipe. */
    init_must(fcntl(fd, F_SETOWN, getpid()), "own a pipe");
    init_must(fcntl(fd, F_SETFL, O_NONBLOCK | O_ASYNC), "watch a pipe");
}

void init_streams_use_terminals(void)
{
    has_terminals = true;
    for (int number = STDOUT_FILENO, fds[2]; number <= STDERR_FILENO; number++) {
        close(ends[number].fd);
        init_terminal_open(fds);
        connect_ends(number, fds);
    }
    init_terminal_hurry();
}

/* Unlike epoll, a read waits for the bytes that are on their way through a terminal. */
void init_streams_drain(void)
{
    for (int number = STDOUT_FILENO; has_terminals && number <= STDERR_FILENO; number++)
        while (pass_some_output(&ends[number]))
            continue;
}

bool init_streams_input_is_held_back(void)
{
    return !input_is_settled;
}

void init_streams_drop_input(void)
{
    input_is_settled = true;
    close(ends[STDIN_FILENO].fd);
}

void init_streams_start_input(void)
{
    if (input_is_settled)
        return;
    input_is_settled = true;
    init_input_wait_over();
    fcntl(ends[STDIN_FILENO].fd, F_SETFL, O_NONBLOCK);
    init_events_add(&ends[STDIN_FILENO], EPOLLOUT);
}
